// The file of a recording. It is private to its owner, takes its name only once recording has
// begun, and after every append is a whole NetTrace file.
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef struct output_file output_file;

// The file that writing to `path` replaces: a link stays, and its target is replaced. A link that
// another user has left in a folder such as /tmp is refused.
bool output_path_resolve(const char *path, char **resolved, GError **error);

bool output_file_create(const char *path, struct output_file **file, GError **error);

// Removes a file that never took its name.
void output_file_free(struct output_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(output_file, output_file_free)

struct output_names {
    char *path;         // that the file took
    char *earlier_path; // where an earlier one went, or NULL
};

// With `keep_earlier`, a file that has the name is first renamed from NAME.nettrace to
// NAME.N.nettrace; if it is still being recorded, this file takes such a name instead. Without
// it, a file that is still being recorded is an error.
bool output_file_publish(struct output_file *file, bool keep_earlier, struct output_names *names,
                         GError **error);

// Gives that error ahead of time.
bool output_file_check_name(const struct output_file *file, bool keep_earlier, GError **error);

// How large the file can grow, by the disk's free space and the process's limit.
uint64_t output_file_room_bytes(const struct output_file *file);

// On failure the file is as it was.
bool output_file_append(struct output_file *file, struct bytes blocks, GError **error);

// Instead of appending, for a caller that keeps the file whole by itself.
bool output_file_write(struct output_file *file, struct bytes bytes, uint64_t offset,
                       GError **error);

struct file_part {
    uint64_t start, end;
};

// Gives the name, in one step, to a new file of the header, these parts of the old one and an end
// block. Nothing more may be written then. On failure the old file stays.
bool output_file_rebuild(struct output_file *file, struct bytes header,
                         const struct file_part *parts, size_t count, GError **error);

// Follows a published file that has been moved, and gives one that has been deleted a name again.
// `path` is replaced if so.
bool output_file_find_again(struct output_file *file, char **path, GError **error);
