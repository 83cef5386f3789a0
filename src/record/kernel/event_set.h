// The perf events that fill a recording's rings: one for each ring and thread, which later threads
// and children inherit, or one for each ring for a cgroup or the machine.
//
// No thread is stopped to attach, so one that is born meanwhile may have inherited all, some or
// none of the events. It gets its own as well, and repeats.h drops what it then reports twice.
#pragma once

#include "record/kernel/ring_set.h"

struct open_event {
    int fd;
    const struct perf_ring *ring;
};

// Zeroed, it is empty.
struct event_set {
    const struct ring_set *rings;
    VECTOR(struct open_event) events;
    struct id_map followed; // by tid: 1 once the thread has been seen to fork
    int64_t opened_ns;
    unsigned missed_count; // of threads that exited before they had every event
    unsigned hidden_count; // of descendants that we may not record
    bool is_denied;        // it failed, but not for a probe's sake or for the number of threads
};

// For a command, events begin when it next calls exec.
bool event_set_open(struct event_set *set, const struct ring_set *rings, const struct scope *scope,
                    GError **error);
void event_set_deinit(struct event_set *set);

// Takes each PERF_RECORD_FORK.
void event_set_note_fork(struct event_set *set, const struct perf_record *fork);

// What the RING_CPU events have counted.
int64_t event_set_cpu_ns(const struct event_set *set);

void event_set_disable(const struct event_set *set);
