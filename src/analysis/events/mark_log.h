// The events named Mark, of any provider, with which a program or a person labels a moment.
#pragma once

#include "analysis/events/decoder.h"
#include "model/scan.h"

struct labelled_moment {
    int64_t time_ns;
    thread_id thread;
    const char *provider;
    const char *text; // the first text field that is not empty, or else "Mark"
};

// Zeroed, it is ready.
struct mark_log {
    VECTOR(struct labelled_moment) marks; // by time
    struct intern_table texts;
    struct decoder decoder;
};

// Of a catalogued trace.
bool trace_has_marks(const struct trace *trace);

void mark_log_add_to(struct mark_log *log, struct scan *scan);
void mark_log_deinit(struct mark_log *log);
