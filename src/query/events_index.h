// The events of a listing that is read by row. A memo keeps them, and in time order one scan serves
// every range and both directions.
#pragma once

#include "query/events_pages.h"
#include "query/query.h"

struct listing_order {
    const char *key; // NULL for time
    const struct event_ranking *ranking;
};

// The part of an index that a query asks for. It lasts as long as the result.
struct event_slice {
    const struct event_pages *pages;
    size_t first, count;
    bool is_latest_first;
    uint64_t misfit_count, partial_count; // as a decoder counts them
};

// The trace is catalogued. `threads` is what the query selects.
bool query_recall_event_slice(const struct query *query, const bool *threads,
                              struct listing_order order, struct trace *trace,
                              struct result *result, struct event_slice *slice, GError **error);

// Where a row's event is in the spool.
uint64_t event_slice_place(const struct event_slice *slice, size_t row);
