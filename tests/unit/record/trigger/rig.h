// Triggers on a clock of the test's own. Events reach them as from a runtime: every 100 ms, and one
// thread's after another's. They come from a child that only sleeps.
#pragma once

#include "formats/nettrace/metadata.h"
#include "record/trigger/triggers.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define CLR "Microsoft-Windows-DotNETRuntime"

typedef struct rig {
    struct trigger_wish wish;
    const char *texts[2];
    struct triggers *triggers;
    struct scope scope;
    struct live_process *process;
    pid_t child;
    int64_t start_ns;
    double now_ms;
    double backlog_ms; // by which the recorder is behind
    VECTOR(struct timeline_entry) unsent;
    const struct firing *firing;
    double noticed_ms;
    struct arena arena;
} rig;

// `scope` is the child unless it is given; the wish has no texts.
struct rig *rig_new_with(const char *text, struct trigger_wish wish, const struct scope *scope);
#define rig_new(text) rig_new_with(text, (struct trigger_wish){0}, NULL)
void rig_free(struct rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rig, rig_free)

// `fields` is as in "name:s size:n x:f", for text, 64-bit numbers and doubles.
struct recorded_type *rig_type(struct rig *rig, struct nettrace_metadata metadata,
                               const char *fields);

// Gives the entry, which may be changed until the next call.
struct timeline_entry *rig_log_bytes(struct rig *rig, struct recorded_type *type, double ms,
                                     uint32_t tid, struct bytes payload);

// Each letter of `kinds` is that of one value, as for a type's fields.
struct timeline_entry *rig_log(struct rig *rig, struct recorded_type *type, double ms, uint32_t tid,
                               const char *kinds, ...);

// Gives the entry the activity id that is the path with this number.
void rig_set_activity(struct timeline_entry *entry, uint32_t number);

// Gives whether the trigger has fired by then.
bool rig_run(struct rig *rig, double until_ms);

// It fires for this moment, is noticed within a second of it, and its reason has these words.
void rig_assert_fires(struct rig *rig, double ms, const char *words);

// Its warnings have these words; or, with NULL, there are none.
void rig_assert_warns(struct rig *rig, const char *words);

void assert_has(const char *text, const char *words);
