// Finds the file behind a mapping, wherever the process's root is, and even if it has been deleted.
#pragma once

#include "record/target/proc_files.h"

#include <time.h>

// Ways into the process's view of the files. Any may have gone, or be 0.
struct file_user {
    uint32_t pid, tid, parent_pid;
};

struct mapped_file {
    char *place; // a path that leads us to it, or NULL; free it with g_free
    struct timespec modified;
    uint32_t viewer; // a thread that has the process's root, or 0
};

struct mapped_file mapped_file_find(struct file_user user, const struct proc_mapping *mapping);

// Gives the file and, if that is not ours, the process's root; or else -1.
void mapped_file_open(const struct mapped_file *file, int *fd, int *root_fd);
