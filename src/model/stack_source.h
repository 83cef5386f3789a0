// Weighted samples with stacks: the input of the stack engine, whatever was measured.
//
// A sample's whole stack is its thread's root ("Process...;Thread...") followed by its own. The two
// are kept apart so that a stack seen on a thousand threads is stored, filtered and summed once.
// A source is immutable once built, and does not point into the trace that it came from.
#pragma once

#include "model/stack_table.h"

enum metric_unit {
    UNIT_MS,
    UNIT_BYTES,
    UNIT_COUNT,
};

struct sample {
    int64_t time_ns; // from the start of the trace
    double metric;   // in the source's unit; negative in a diff
    stack_id stack;  // NO_ID if no frame was captured
    thread_id thread;
};

struct amount {
    double metric, count;
};

struct name_totals {
    struct amount exclusive, inclusive;
};

// A kind of sample whose share of the total is a finding in itself.
struct sample_class {
    const char *name, *title; // for scripts, and for people
    bool is_recorded;
};

struct stack_source {
    struct stack_table table;
    VECTOR(struct sample) samples; // in no particular order
    VECTOR(double) counts;         // by sample; empty when each counts 1
    VECTOR(stack_id) thread_roots; // by thread; NO_ID for a thread without samples or root

    VECTOR(struct sample_class) classes;
    VECTOR(uint8_t) sample_classes; // by sample: 0, or 1 + an index of those; empty without any

    // By name, if the stacks are pruned; otherwise empty. By Name then shows these, and the source
    // serves only that and the call tree, of all samples and with no pattern.
    VECTOR(struct name_totals) name_totals;

    enum metric_unit unit;
    bool metric_is_span; // a sample covers |metric| ms from its time, and a time range clips it
    bool is_timeless;    // it is of one moment, and has no threads and no code: a heap
    int64_t duration_ns; // of the trace; the last span may end later
    uint64_t lost_kernel_events; // those of the trace's that it may lack

    // Sentences for the reader, or NULL. They live in `arena`.
    const char *not_recorded; // why the trace cannot give this source, and what records it
    const char *estimate;     // why the figures are only an estimate
    const char *remark;       // anything else needed to read them rightly
    const char *count_title;  // what the counts are of, if not samples: "Objects"
    const char *hint;         // how a person gets from the plain answer to a cause
    const char *counters;     // "a, b": those that the trace has, if the source is of one of them
    const char *clock;        // what the metric measures, in a few words: "CPU time"
    struct arena arena;
};

typedef struct stack_source stack_source;

struct stack_source *stack_source_new(enum metric_unit unit);
void stack_source_free(struct stack_source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stack_source, stack_source_free)
