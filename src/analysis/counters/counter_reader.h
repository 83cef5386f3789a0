// Turns the events of EventCounters and of System.Diagnostics.Metrics into points of time series.
// It takes one event at a time, in time order.
#pragma once

#include "analysis/events/event_key.h"
#include "base/intern.h"

enum series_kind {
    SERIES_GAUGE,     // a level, read once in each interval
    SERIES_RATE,      // how much was added in each interval
    SERIES_MEAN,      // the mean, least and most of the values in each interval
    SERIES_HISTOGRAM, // their mean and percentiles
};

struct counter_series {
    process_id process;
    const char *source; // the EventSource or the meter
    const char *name, *tags, *unit;
    const char *description; // may be empty, like the tags and the unit
    enum series_kind kind;   // a mean passes for a gauge while each interval has had one value
    uint32_t instance;       // from 1: tells apart counters that have all their names in common

    // The reader's own.
    uint32_t next_instance;
    double instrument_id, last_interval_ms;
    int64_t last_poll_ns;
};

enum {
    P50,
    P95,
    P99,
    PERCENTILE_COUNT
};

// A figure that the point lacks is NaN.
struct counter_point {
    uint32_t series;
    int64_t time_ns; // at the end of its interval
    double interval_ms;
    double value; // of a rate, for each second
    double count; // of the values in the interval
    double sum;   // of those values, or what a rate added
    double min, max;
    double percentiles[PERCENTILE_COUNT];
    // Of a series' first point, or else 0: for how long before its interval the counters of its
    // process were already being read.
    double unseen_ms;
};

// What a process said about metrics that it left out.
enum {
    METRICS_HIT_SERIES_LIMIT = 1 << 0,
    METRICS_HIT_HISTOGRAM_LIMIT = 1 << 1,
    METRICS_HAD_ERROR = 1 << 2,
    METRICS_HAD_RIVAL = 1 << 3, // another tool was reading them, with other settings
};

// Zeroed but for the first three members, it is ready.
typedef struct counter_reader {
    const struct trace *trace;
    void (*take)(void *state, const struct counter_point *point);
    void *state;

    VECTOR(struct counter_series) series; // the same events always give the same ids
    VECTOR(unsigned) troubles;            // METRICS_ flags, by process; may end early
    uint64_t unread_count;                // of events whose figures made no sense

    struct event_key *keys;
    VECTOR(uint8_t) roles;                 // by event type
    VECTOR(struct collection) collections; // by process
    struct intern_table names;
    struct id_map series_by_name;
    GHashTable *descriptions;
    byte_buffer name;
    struct decoder decoder;
    struct arena arena;
} counter_reader;

void counter_reader_deinit(struct counter_reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(counter_reader, counter_reader_deinit)

struct event_subscriber counter_reader_subscriber(struct counter_reader *reader);

// A scan for this reader alone.
bool counter_reader_scan(struct counter_reader *reader, struct trace *trace, GError **error);
