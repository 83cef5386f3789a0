// One trigger, and what each kind of trigger provides.
#pragma once

#include "analysis/events/decoder.h"
#include "record/trigger/threshold.h"
#include "record/trigger/triggers.h"
#include "record/trigger/watched_process.h"

// What the triggers of one recording have in common.
struct trigger_board {
    const struct scope *scope; // from the start on
    struct firing firing;      // it has no reason until one has fired
    int64_t lost_until_ns;     // of events of any source
    bool is_attaching;
    VECTOR(struct ipc_provider) providers;
    VECTOR(const char *) counters, kernel_events;
    struct arena arena;
};

struct trigger {
    const struct trigger_kind *kind;
    struct trigger_board *board;
    const char *text;     // as typed
    const char *process;  // the name or pid to which it is limited, or NULL
    bool has_met_process; // one that it is limited to
    bool needs_runtime;
    bool has_slow_pattern; // which was given up on for some text
    struct threshold threshold;
    void *state; // the kind's own
};

struct live_type {
    struct event_type type;
    const char *plain_name; // "RequestStart", where the type's is "Request/Start"; may be empty
};

// Valid only during the call that delivers it. Its times are those of clock_now_ns.
struct live_event {
    struct event event;        // of the one thread of `trace`
    const struct trace *trace; // which has only that thread and its process
    struct decoder *decoder;   // begun on the event
    struct watched_process *process;
    uint32_t tid;
};

enum interest {
    INTEREST_NONE,
    INTEREST_AT_ONCE,
    INTEREST_IN_ORDER, // of time, and so a little later
};

// Only `parse` is required. A `memo` is what the kind keeps for one process: `memo_bytes`, zeroed
// at first, from the first event of the process on.
struct trigger_kind {
    const char *word;
    int variant; // for kinds that share their functions
    size_t state_bytes, memo_bytes;

    // Takes what follows the word. The state is zeroed, and is deinitialised even after an error.
    bool (*parse)(struct trigger *trigger, const char *text, GError **error);
    bool (*start)(struct trigger *trigger, GError **error);
    void (*deinit)(struct trigger *trigger);
    void (*memo_deinit)(void *memo);

    enum interest (*subscribe)(struct trigger *trigger, const struct live_type *type);
    void (*take)(struct trigger *trigger, const struct live_event *event, void *memo);
    void (*check)(struct trigger *trigger, int64_t now_ns);
    void (*check_process)(struct trigger *trigger, struct watched_process *process, void *memo,
                          struct check_time time);
    void (*finish)(struct trigger *trigger, int64_t stop_ns); // a last look

    // These give NULL if there is nothing to say. The caller frees the text.
    char *(*describe)(const struct trigger *trigger); // "now 12%"
    char *(*explain)(const struct trigger *trigger);  // why it could not fire: "no such event came"
};

// Each list ends with a NULL word.
extern const struct trigger_kind load_triggers[], counter_triggers[], gc_triggers[],
    exception_triggers[], event_triggers[], log_triggers[];

// Does nothing if one has fired. The reason in `where` is ignored.
void trigger_fire(struct trigger *trigger, struct firing where, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

// For the arguments of a reason.
#define PROCESS_FORMAT "%s (pid %u)"
#define PROCESS_OF(names) (names).application, (names).pid

void trigger_need(struct trigger *trigger, struct ipc_provider provider);

// Whether a process is one that can fire the trigger.
bool trigger_admits(struct trigger *trigger, const struct process_names *names);

// A search that takes too long finds nothing, and is noted.
struct pattern;
bool trigger_search(struct trigger *trigger, struct pattern *pattern, const char *text);

// The text made fit for a reason: one line, and not too long. The caller frees it.
char *trigger_quote(const char *text);
