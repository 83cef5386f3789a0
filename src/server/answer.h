// A result as the protocol's Answer.
#pragma once

#include "base/buffer.h"
#include "server/excerpt.h"

struct answer {
    const struct result *whole; // which streams no rows
    struct result *excerpt;     // of its main table
    bool has_parts;
    const char *command;
    int64_t start_us; // the monotonic time at which the request was read
};

void answer_put(byte_buffer *out, const struct answer *answer);
