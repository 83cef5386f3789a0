// The kernel's events beyond CPU samples and the scheduler's: see docs/kernel-events.md.
#pragma once

#include "record/kernel/unwinder.h"
#include "record/output/recording.h"
#include "record/target/scope.h"

// One perf event to open for the recorded processes, with a ring of its own on each CPU.
struct probe {
    const char *name; // for messages
    uint32_t type;    // PERF_TYPE_; a tracepoint's samples have its raw data as their text
    uint64_t config, period;
    const char *filter;   // of a tracepoint, or NULL
    uint32_t stack_bytes; // to copy; with 0, its samples have neither a stack nor a chain
    bool has_address;     // PERF_SAMPLE_ADDR
    bool is_rare;         // so a small ring will do
    bool is_for_stacks;   // of what another probe counts
};

typedef struct probes probes;

// Takes the values of --kernel-events, which end with NULL. A wrong name is ERROR_USAGE.
bool probes_parse(const char *const *texts, struct probes **probes, GError **error);
void probes_free(struct probes *probes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(probes, probes_free)

// NULL past the last.
const struct probe *probes_get(const struct probes *probes, size_t index);

// RECORDED_ flags.
uint32_t probes_recorded(const struct probes *probes);

// From here to probes_stop, samples become the recording's events.
void probes_start(struct probes *probes, struct unwinder *unwinder, struct recording *recording);

// Takes samples in time order. `place.process` is NULL if the thread is of no recorded process.
void probes_take(struct probes *probes, size_t index, struct place place,
                 const struct perf_record *sample);
void probes_lose(struct probes *probes, size_t index, uint64_t count);

// No sample is still to come from before this time.
void probes_advance(struct probes *probes, int64_t until_ns);

// For a process that is there at the start, once its events are open.
void probes_adopt(struct probes *probes, uint32_t pid);

// These come in time order with the samples. An exec ends the thread of the old program first.
void probes_fork(struct probes *probes, uint32_t parent_pid, uint32_t child_pid);
void probes_exec(struct probes *probes, uint32_t pid, int64_t time_ns);
void probes_end_thread(struct probes *probes, struct place place);
void probes_end_process(struct probes *probes, uint32_t pid);

// Puts what is still open on the timeline, and lets go of every process.
void probes_stop(struct probes *probes);
