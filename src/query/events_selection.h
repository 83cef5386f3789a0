// The parameters that choose events, for every view that takes them, and the values of events as
// a result holds them.
#pragma once

#include "analysis/events/event_filter.h"
#include "query/common.h"

// clang-format off
#define EVENT_PARAMETERS                                                                           \
    {"event", PARAMETER_TEXT, "NAMES", "Only these events: GC/Start, GC, *Alloc*", NULL, true, 'e'}, \
    {"where", PARAMETER_TEXT, "TEST", "Only events with such a field: 'Depth>=2'", NULL, true},    \
    {"text", PARAMETER_TEXT, "PATTERN", "Only events whose name or fields hold this", NULL, true}
// clang-format on

bool query_selects_events(const struct query *query);
struct event_selection query_event_selection(const struct query *query, struct arena *arena);

// Refuses a selection that is wrong whatever the trace.
bool query_check_events(const struct query *query, GError **error);

// With the query's time range too. Deinit it even after an error.
bool query_event_filter(const struct query *query, const struct trace *trace,
                        struct event_filter *filter, GError **error);

// Every item in the values of a repeating parameter, which commas separate. It ends with NULL.
char **query_items(const struct query *query, const char *name);

// Adds the facts event, where and text, for those that the query sets.
void result_add_event_selection(struct result *result, const struct query *query);

// After the scan: verifies the filter, then adds the count of events that passed, the selection,
// and what the filter has to say about the answer's quality.
bool result_finish_events(struct result *result, const struct query *query,
                          struct event_filter *filter, uint64_t count, GError **error);

// Adds a column for the key. Its name gets FIELD_PREFIX if `is_taken`.
void result_add_key_column(struct result *result, const struct event_key *key, bool is_taken);

// These last until the decoder's next event. Bytes that no field accounts for are a member "_raw",
// or "_rest" if they follow known fields.
struct value event_fields_value(struct decoder *decoder);
struct value event_key_value(const struct event_key *key, struct event_filter *filter);
