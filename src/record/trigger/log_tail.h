// The lines that are added to a file, across its rotation and truncation.
#pragma once

#include "base/error.h"

#include <stdint.h>

struct log_tail;

// Takes valid UTF-8 without a line ending. A line that has been without its end for a moment comes
// as it is, and again once it has grown. A very long one comes in pieces that overlap.
typedef void line_handler(void *state, const char *line);

// Follows it from its present end. It need not exist yet, but its folder must.
bool log_tail_open(const char *path, line_handler *handler, void *state, struct log_tail **tail,
                   GError **error);
void log_tail_free(struct log_tail *tail);

// Takes a bounded amount of what is new. With INT64_MAX, no line waits for its end.
void log_tail_read(struct log_tail *tail, int64_t now_ns);

// Whether the file has ever been opened.
bool log_tail_has_file(const struct log_tail *tail);
