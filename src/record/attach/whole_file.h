// A file that is private to its owner, and that has no name until it is whole. However we end, it
// leaves nothing else behind.
#pragma once

#include "record/attach/guard.h"

typedef struct whole_file {
    int fd;
    char *path;         // that it takes; of a numbered file, known once it has
    char *stem;         // of a numbered file, or NULL
    const char *suffix; // likewise
    char *temporary_path;
    bool is_nameless; // not every file system can do that
    struct guard guard;
} whole_file;

// It will replace `path`. If that is NULL, it will be the next of NAME.1.SUFFIX, NAME.2.SUFFIX ...
// in the working directory, and replace nothing.
bool whole_file_create(const char *path, const char *name, const char *suffix,
                       struct whole_file **file, GError **error);
void whole_file_free(struct whole_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(whole_file, whole_file_free)

bool whole_file_publish(struct whole_file *file, GError **error);
