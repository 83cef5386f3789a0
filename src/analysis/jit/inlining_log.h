// The JIT's decisions on inlining, which the runtime's keyword 0x1000 records.
#pragma once

#include "model/scan.h"

// The ids are of the log's texts.
struct inlining {
    int64_t time_ns;
    thread_id thread;
    uint32_t method, inliner, inlinee; // the inliner is the method, or something inlined in it
    uint32_t reason;                   // NO_ID if the call was inlined
};

// Zeroed, it is ready.
struct inlining_log {
    VECTOR(struct inlining) decisions;
    struct intern_table texts;
    struct arena scratch;
};

void inlining_log_add_to(struct inlining_log *log, struct scan *scan);
void inlining_log_deinit(struct inlining_log *log);
