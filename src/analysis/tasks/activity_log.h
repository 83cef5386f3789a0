// Activities: the pairs of Start and Stop events of any EventSource, and which one each thread was
// working for. Overlapping ones are told apart by their activity ids.
#pragma once

#include "analysis/threads/thread_marks.h"
#include "model/scan.h"

struct activity {
    int64_t start_ns, stop_ns; // without a stop, it lasts until its runtime's recording ended
    thread_id thread;          // of the start
    uint32_t kind;             // NO_ID for an id that has neither a start nor a stop
    uint32_t parent;           // lower than its own index; or NO_ID
    uint32_t detail;           // in the log's texts: "GET /orders/7"
    uint32_t stack;            // of the start, in the scan; or NO_ID
    bool has_start, has_stop, has_failed;
};

struct activity_kind {
    const char *provider, *name; // "Request"
    bool is_web_request;
    bool changes_threads;    // some activity of this kind stops on another than it started on
    bool lacks_marks;        // no thread is known to have worked for some of them
    uint64_t unpaired_count; // of starts that overlap and have no id
};

// How well a thread's activity is known.
enum activity_evidence {
    EVIDENCE_PAIRS, // only for kinds that keep to one thread
    EVIDENCE_TASKS, // a task works for the activity in which it was created
    EVIDENCE_EXACT, // the runtime reports every change
};

struct loose_event {
    int64_t time_ns;
    thread_id thread;
    uint32_t kind, detail, stack;
    bool is_start;
};

// Zeroed, it is ready.
struct activity_log {
    struct scan *scan;
    // If it is set, no stacks are kept, and what threads work for is followed only while it points
    // at true. That is most of the cost, and the starts and stops do not depend on it.
    const bool *wants_threads;
    bool has_skipped_threads;
    VECTOR(struct activity) activities;
    VECTOR(struct activity_kind) kinds;
    struct intern_table texts;
    struct thread_marks current;
    enum activity_evidence evidence;
    bool lacks_ids; // so that only their threads tell which activities are inside others

    struct intern_table ids, kind_keys, encoded_details;
    VECTOR(uint32_t) details; // by encoded detail
    struct recent_activity *recent;
    VECTOR(struct activity_type) types;
    VECTOR(struct loose_event) loose; // starts and stops without a usable id, in time order
};

void activity_log_add_to(struct activity_log *log, struct scan *scan);
void activity_log_finish(struct activity_log *log);
void activity_log_deinit(struct activity_log *log);

// Whether to take an event that tells only what a thread works for.
bool activity_log_follows_threads(struct activity_log *log);

// The order in which it, and whoever follows tasks for it, take their events.
static inline enum scan_order activity_log_order(const struct activity_log *log)
{
    return log->wants_threads ? SCAN_BY_TIME : SCAN_BY_TIME_WITH_STACKS;
}

// The activity whose id the event carries, or NO_ID.
uint32_t activity_log_of_event(struct activity_log *log, const struct event *event);

// For whoever follows tasks. It is ignored once there is exact evidence.
void activity_log_assume(struct activity_log *log, const struct event *event, uint32_t activity);
