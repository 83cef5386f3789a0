// The bytes of a trace, from a file, a pipe or the one trace in a zip archive, read in order.
// A ring that was not finished reads as if it had been.
// Errors do not name the file: the caller does.
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#define INPUT_LIMIT_GB 128

enum {
    INPUT_START_BYTES = 128
};

typedef struct input input;

// `recognise` tells a trace, by its first INPUT_START_BYTES, from an archive's other members.
bool input_open(const char *path, bool (*recognise)(struct bytes start), struct input **input,
                GError **error);
void input_free(struct input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(input, input_free)

// Whether a recorder holds its lock on this file; and whether one did when the input was opened.
bool input_has_recorder(int fd);
bool input_is_being_recorded(const struct input *input);

// The first bytes, which reading gives too.
struct bytes input_start(const struct input *input);

// Of the file or the archive, when it was opened; 0 of a pipe.
uint64_t input_size_bytes(const struct input *input);

// Reads up to `size` bytes; none means the end. An archive that breaks off ends there.
bool input_read(struct input *input, uint8_t *buffer, size_t size, size_t *count, GError **error);

// Why an archive broke off or failed its checksum, once that has happened; else NULL.
const char *input_damage(const struct input *input);

// How much of the file has been read, from 0 to 1; always 0 of a pipe.
float input_progress(const struct input *input);

// Goes back to the start, and from then on ends where the first reading did: a file that is still
// being recorded gives the same events every time. One that starts otherwise now, or ends sooner,
// is an error.
bool input_rewind(struct input *input, GError **error);

// The same file with a position of its own, even if it was moved or deleted. Rewind it before use.
bool input_clone(const struct input *input, struct input **clone, GError **error);

// For a later reading that does not agree with the first.
bool input_fail_changed(GError **error);
