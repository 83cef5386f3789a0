// The three answers of the `events` view.
#pragma once

#include "query/events_selection.h"

// A row for each event.
bool events_list(const struct query *query, struct trace *trace, struct result *result,
                 GError **error);

// A row for each kind of event.
bool events_stats(const struct query *query, struct trace *trace, struct result *result,
                  GError **error);

// A row for each value of the keys in `count-by`.
bool events_count(const struct query *query, struct trace *trace, struct result *result,
                  GError **error);

// As query_threads, for use during a scan: if the query names any, it catalogues the trace first.
bool events_threads(const struct query *query, struct trace *trace, struct result *result,
                    const bool **selected, GError **error);
