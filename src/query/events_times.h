// When the events of each type and thread came, for counting them in any range without a scan.
#pragma once

#include "query/events_selection.h"

struct event_times {
    event_type_id type;
    thread_id thread;
    VECTOR(int64_t) times_ns; // ascending
};

struct event_census {
    VECTOR(struct event_times) lists;
};

// Holds at least the events that the query's filter takes at any time; those of other types are for
// the caller to leave out. The result holds it. NULL on failure.
const struct event_census *query_recall_census(const struct query *query, struct trace *trace,
                                               struct result *result, GError **error);

// The index of the first time that is not before `time_ns`, which is at `from` or later. It is
// quickest if it is near.
size_t event_times_seek(const struct event_times *list, size_t from, double time_ns);

// Gives the number of those in the range, and the index of the first.
size_t event_times_within(const struct event_times *list, struct time_range range, size_t *first);
