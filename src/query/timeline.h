// What the tracks of the `timeline` view share. Each adds its series to the rows of one result.
#pragma once

#include "query/buckets.h"
#include "query/common.h"

struct timeline {
    const struct query *query;
    struct trace *trace;
    struct result *result;
    struct selection selection;
    struct buckets buckets;
    const char *track; // the one that is being added
};

// Texts are copied. Members that do not apply are zero.
struct series {
    const char *name, *source;
    const struct process *process;
    const struct thread *thread;
    const char *unit, *total_unit;
    struct value total;
    const double *values;   // by bucket; NaN where there is no figure
    const int64_t *time_ns; // of a mark
};

// `notes` holds what the track is made from, and takes its quality. A track that was not recorded
// says so there, and adds no series.
typedef bool track_filler(struct timeline *timeline, struct result *notes, GError **error);
track_filler cpu_track_fill, threads_track_fill, alloc_track_fill, contention_track_fill,
    exceptions_track_fill, gc_track_fill, heap_track_fill, requests_track_fill, latency_track_fill,
    counters_track_fill, marks_track_fill, events_track_fill;

// Comes once the trace is catalogued, and before anything below.
bool timeline_select(struct timeline *timeline, GError **error);

void timeline_add_columns(struct result *result);
void timeline_add_series(struct timeline *timeline, struct series series);

// How many of a track's `count` series `top` lets through. The rest count as hidden.
size_t timeline_limit(struct timeline *timeline, size_t count, size_t brief_count);

// A zero for each bucket of each series, in the arena of `notes`.
double *timeline_sums(const struct timeline *timeline, size_t series_count, struct result *notes);

// Multiplies each sum. An empty bucket outside `recorded` gets no figure; NULL means the trace.
void timeline_scale(const struct timeline *timeline, double *sums, double factor,
                    const struct time_span *recorded);
