// When each process was stopped for its garbage collector: from SuspendEEStart to RestartEEStop.
#pragma once

#include "model/scan.h"

struct pause {
    process_id process;
    thread_id thread; // that asked for it
    int64_t start_ns, end_ns;
    int64_t earlier_ns; // the sum of the pauses before it in the log
};

// Zeroed, it is ready.
struct pause_log {
    const struct trace *trace;
    VECTOR(struct pause) pauses; // by process and time, without overlaps
    VECTOR(struct pause_edge) edges;
    VECTOR(uint8_t) suspensions; // by thread
};

void pause_log_add_to(struct pause_log *log, struct scan *scan);
void pause_log_finish(struct pause_log *log);
void pause_log_deinit(struct pause_log *log);

// So that no pause means that there was none.
bool pause_log_is_recorded(const struct pause_log *log);

// The pause that holds this moment, or NULL.
const struct pause *pause_log_at(const struct pause_log *log, process_id process, int64_t time_ns);

int64_t pause_log_overlap_ns(const struct pause_log *log, process_id process, int64_t from_ns,
                             int64_t to_ns);
