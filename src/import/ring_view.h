// The file of a ring that is being recorded, or was never finished, read as the plain NetTrace
// stream that it stands for.
#pragma once

#include "formats/nettrace/ring_layout.h"

#include <sys/types.h>

struct ring_view {
    uint8_t header[NETTRACE_RING_HEADER_LIMIT];
    size_t header_bytes;
    struct ring_layout layout;
};

// If the file is a copy that was made from start to end during the recording, the view leaves out
// what was overwritten meanwhile. `original_fd` is what it was just copied from, or -1. False if
// the header is damaged or nothing is left.
bool ring_view_init(struct ring_view *view, int fd, int original_fd);

// As pread. The stream breaks off where the file lacks a part.
ssize_t ring_view_read(const struct ring_view *view, int fd, uint8_t *buffer, size_t size,
                       uint64_t offset);
