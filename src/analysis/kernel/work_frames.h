// The frames below a stack that say what the kernel did: its error if any, then the operation, and
// innermost the file, peer, device or call.
#pragma once

#include "model/stack_table.h"

enum {
    WORK_FRAME_LIMIT = 4
};

struct work_frames {
    frame_id frames[WORK_FRAME_LIMIT]; // outermost first
    size_t count;
};

// The texts of a kernel_work, as UTF-8.
struct work_words {
    const char *operation, *subject, *error;
};

// `topic` is one RECORDED_ flag.
struct work_frames work_frames_make(struct stack_table *table, uint32_t topic,
                                    struct work_words words);
