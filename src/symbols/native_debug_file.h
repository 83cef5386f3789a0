// Finding the separate file that holds a stripped image's symbols, in the places that the GDB
// manual lists under "Debugging Information in Separate Files".
#pragma once

#include "symbols/native_file.h"

struct native_debug_search {
    const char *build_id; // the image's, or NULL
    char *link;           // the file name in its .gnu_debuglink, or NULL ...
    uint32_t link_crc;    // ... and that file's checksum
    char *folder;         // the image's
    char *root;
    char *container; // a folder to try before "/", or NULL
};

// A file of the same build that has a symbol table, or NULL. The caller frees it.
struct native_file *native_debug_file_find(const struct native_debug_search *search);
