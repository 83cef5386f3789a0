// The conditions on which a recording starts or stops: see docs/triggers.md. The first to hold
// fires, and no other does after it.
#pragma once

#include "formats/diagnostics_ipc/ipc.h"
#include "record/output/timeline.h"
#include "record/target/scope.h"
#include "record/warnings.h"

// As the user typed it.
struct trigger_wish {
    const char *const *texts; // ends with NULL
    const char *process;      // the name or pid to which they are limited, or NULL
    int64_t decay_ns;         // over which thresholds fall to zero, or 0
};

// What must be recorded for them, whatever the profile. Each list ends with NULL, or a NULL name.
struct trigger_needs {
    const struct ipc_provider *providers;
    const char *const *counters, *const *kernel_events; // as for options
};

struct firing {
    int64_t time_ns;
    uint32_t pid, tid;  // 0 if it is about no one process or thread
    const char *reason; // "gc-pause>200ms: GC 12 paused Shop (pid 7) for 312 ms"
};

typedef struct triggers triggers;

// The wish must outlive them. A text that cannot work is ERROR_USAGE.
bool triggers_parse(const struct trigger_wish *wish, struct triggers **triggers, GError **error);
void triggers_free(struct triggers *triggers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(triggers, triggers_free)

struct trigger_needs triggers_needs(const struct triggers *triggers);

// Refuses those that cannot work for this scope, which must outlive them.
bool triggers_start(struct triggers *triggers, const struct scope *scope, GError **error);

// Takes each event as it reaches the recorder: in each thread's order within one runtime session,
// and otherwise in none.
void triggers_take(struct triggers *triggers, const struct timeline_entry *entry);

// Says up to when the runtimes' events have been read, if reading may be behind. Call it before
// each check.
void triggers_reach(struct triggers *triggers, int64_t horizon_ns);

// Says whether the recorder is still attaching, which costs the runtimes CPU time that is no
// trouble of theirs. Call it before each check.
void triggers_note_attaching(struct triggers *triggers, bool is_attaching);

// Says how many events were lost of late, since a tracepoint's stop may be among them. Call it
// before each check, and before the count starts again.
void triggers_note_losses(struct triggers *triggers, uint64_t lost_events);

// Call it about every 100 ms. NULL until one has fired.
const struct firing *triggers_check(struct triggers *triggers, int64_t now_ns);

// After the last event: gives a firing from before the stop, which those that were still held back
// may bring.
const struct firing *triggers_finish(struct triggers *triggers, int64_t stop_ns);

// What they wait for and how near it is, in a few words: "cpu>90 (now 12)". The caller frees it.
char *triggers_describe(const struct triggers *triggers);

// Adds a sentence for each that could never have fired, such as a counter that nothing reported.
void triggers_warn(const struct triggers *triggers, struct warnings *warnings);
