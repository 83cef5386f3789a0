// When the events of each type and thread came, for counting them in any range without a scan.
#pragma once

#include "query/events_selection.h"
#include "query/time_list.h"

struct event_times {
    event_type_id type;
    thread_id thread;
    time_list times_ns; // ascending
};

struct event_census {
    VECTOR(struct event_times) lists;
};

// Holds at least the events that the query's filter takes at any time; those of other types are for
// the caller to leave out. The result holds it. NULL on failure.
const struct event_census *query_recall_census(const struct query *query, struct trace *trace,
                                               struct result *result, GError **error);
