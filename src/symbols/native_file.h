// An open x86-64 ELF file, for the parts of native_image.
//
// It is read with pread and never mapped: a mapping raises SIGBUS once its file is cut short, and
// every page that it touches counts as our memory.
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <gelf.h>
#include <sys/stat.h>

struct native_file {
    int fd;
    Elf *elf;
    struct stat opened;
    char *build_id; // in hex, or NULL
};

// Takes over `fd`, on failure too. The path is for messages.
bool native_file_open(int fd, const char *path, struct native_file **file, GError **error);
void native_file_free(struct native_file *file);

// Whether what was read so far comes from the file as it was opened. Ask after reading.
bool native_file_is_unchanged(const struct native_file *file);

// The header of a section, or a zeroed one (SHT_NULL, with no bytes) if there is none.
GElf_Shdr native_file_section_at(const struct native_file *file, size_t index);
GElf_Shdr native_file_section(const struct native_file *file, const char *name);

// Exactly `size` bytes from this offset within the section.
bool native_file_read(const struct native_file *file, const GElf_Shdr *section, uint64_t offset,
                      void *out, size_t size);

// As many whole items as fit the buffer, starting with item `first`. Returns their count: 0 at the
// end of the section, or if it cannot be read.
size_t native_file_read_items(const struct native_file *file, const GElf_Shdr *section,
                              uint64_t first, size_t item_size, void *out, size_t out_size);

// A symbol's name from a string table, without its @VERSION. NULL if it is empty or damaged; free
// it with g_free.
char *native_file_read_name(const struct native_file *file, const GElf_Shdr *strings,
                            uint64_t offset);
