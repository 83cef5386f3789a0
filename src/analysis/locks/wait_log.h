// The waits that a runtime reports: for a lock that another thread holds, and on a wait handle.
#pragma once

#include "model/scan.h"
#include "model/stack_table.h"

enum wait_end {
    WAIT_ENDED,
    WAIT_TIMED_OUT,
    WAIT_OPEN,        // it lasts until the recording of its runtime stopped
    WAIT_END_UNKNOWN, // it did end, and has no duration
};

struct wait {
    int64_t start_ns, duration_ns;
    uint64_t lock;      // the runtime's id; 0 if not recorded
    uint64_t owner_tid; // at the start; 0 if not recorded
    int64_t retry_ns;   // when it last woke, found the lock taken again, and went on waiting; or 0
    thread_id thread;
    stack_id stack;
    uint8_t end;    // an enum wait_end
    bool has_start; // without it, there is neither a stack nor a lock
};

typedef VECTOR(struct wait) wait_list;

// Zeroed, it is ready.
typedef struct wait_log {
    struct scan *scan;
    // Saves reading every other event of the runtime, which would show that a wait's stop was lost.
    bool trusts_pairs;
    wait_list locks, handles;      // in no order
    bool has_owners, lacks_owners; // some event is of a version that has them, or lacks them
    VECTOR(struct waiting_thread) threads;
} wait_log;

void wait_log_add_to(struct wait_log *log, struct scan *scan);

// Closes what is open, and names the stacks, which hold the scan's ids until then.
void wait_log_finish(struct wait_log *log, struct stack_namer *namer,
                     const struct stack_table *table);

void wait_log_deinit(struct wait_log *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wait_log, wait_log_deinit)

// Sentences on the waits that lack a start or an end, or NULL.
const char *wait_list_remark(const wait_list *waits, struct arena *arena);

// So that no wait for a lock means that there was none.
bool wait_log_has_locks(const struct wait_log *log);

extern const char *const NO_CONTENTION_EVENTS;
