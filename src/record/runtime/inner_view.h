// A runtime in a container gives the thread ids and the times that it sees. This makes them ours.
#pragma once

#include "record/output/recording.h"

struct inner_view {
    struct live_process *process;
    struct warnings *warnings;
    int64_t ahead_ns;          // of its monotonic clock
    struct id_map former_tids; // the process's `tid_by_inner` before the last sweep
    byte_buffer payload;
};

// The process outlives the view.
void inner_view_init(struct inner_view *view, struct live_process *process,
                     struct warnings *warnings);
void inner_view_deinit(struct inner_view *view);

static inline int64_t inner_view_time_ns(const struct inner_view *view, int64_t inner_ns)
{
    return CLAMP(inner_ns, 0, INT64_MAX / 2) - view->ahead_ns;
}

// Of the entry's thread, and in its payload, which is then valid until the next call.
void inner_view_translate_tids(struct inner_view *view, struct timeline_entry *entry);

// Forgets the threads that had already ended at the last sweep.
void inner_view_sweep(struct inner_view *view);
