// A file, or a stretch of anonymous memory, whose code some recorded process has mapped.
// Processes share these, so that a library's tables are read once.
#pragma once

#include "formats/pe/pe_image.h"
#include "record/target/mapped_file.h"
#include "symbols/native_image.h"

struct code_file {
    char *path;
    int fd;      // -1 if it could not be opened, or is not a file
    int root_fd; // see mapped_file.h
    struct timespec modified;
    bool is_libc;
    unsigned users;
    bool is_idle; // unused since the last tidying

    // Set by code_file_load; at most one of the two.
    bool is_loaded;
    struct native_image *elf;
    struct pe_image *pe;

    // For the writer.
    uint32_t written_segment;
    uint64_t written_metadata_id;
};

struct code_files *code_files_new(void);
void code_files_free(struct code_files *files);

// Closes the files that have had no user since the last call: an open one keeps its file system
// from being unmounted, and its space from being freed.
void code_files_tidy(struct code_files *files);

// The file that a process has mapped. It is opened at once, while it is still there;
// if the path has since come to mean another file, its code gets no names instead of wrong ones.
struct code_file *code_files_acquire(struct code_files *files, struct file_user user,
                                     const struct proc_mapping *mapping);

static inline void code_file_release(struct code_file *file)
{
    file->users--;
}

// Reads the file's headers, unless that has been done.
void code_file_load(struct code_file *file);
