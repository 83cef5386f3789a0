// Choosing events by name, field value, text and time. One scan uses a filter at a time.
#pragma once

#include "analysis/events/condition.h"
#include "analysis/events/name_pattern.h"
#include "analysis/stacks/time_range.h"

// What the user typed: see docs/events.md. Each list ends with NULL, or is NULL.
struct event_selection {
    const char *const *names;      // an event has any of these, and none that starts with '!'
    const char *const *conditions; // it passes all of these
    const char *const *texts;      // and matches all of these
};

typedef struct event_filter {
    const struct trace *trace;
    struct time_range range; // open at first
    struct decoder decoder;  // holds the event that was tested last
    const char *absence;     // set by event_filter_verify: a sentence on kinds that the trace lacks
    bool has_no_kind;        // likewise: no kind of event is left

    VECTOR(struct name_pattern) names;
    VECTOR(struct condition) conditions;
    VECTOR(struct pattern *) texts;
    VECTOR(struct event_key *) keys;
    byte_buffer line;
    GError *failure;
    struct arena arena;
} event_filter;

// Deinit it even after an error, which is ERROR_USAGE. `trace` may be NULL, to check the selection.
bool event_filter_init(struct event_filter *filter, const struct event_selection *selection,
                       const struct trace *trace, GError **error);
void event_filter_deinit(struct event_filter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(event_filter, event_filter_deinit)

// A key for the caller to read, which the filter owns, binds and verifies.
const struct event_key *event_filter_add_key(struct event_filter *filter, const char *text);

// Comes after the last key is added, and before a scan: catalogues the trace if a key needs that.
bool event_filter_prepare(const struct event_filter *filter, struct trace *trace, GError **error);

// Whether events of the type can pass. It comes before the first of them is tested.
bool event_filter_bind(struct event_filter *filter, const struct event_type *type);

// The same for each type of a catalogued trace. The caller frees the flags.
bool *event_filter_bind_all(struct event_filter *filter);

// Whether more than the type and the time decides.
static inline bool event_filter_reads_events(const struct event_filter *filter)
{
    return filter->conditions.count > 0 || filter->texts.count > 0;
}

bool event_filter_test_content(struct event_filter *filter);

static inline bool event_filter_takes(struct event_filter *filter, const struct event *event)
{
    decoder_begin(&filter->decoder, event);
    return time_range_touches(filter->range, (double)event->time_ns, (double)event->time_ns) &&
           (!event_filter_reads_events(filter) || event_filter_test_content(filter));
}

// Once the trace is catalogued, and again after a scan: fails for a name, field or value that
// nothing has, listing near ones, and for a pattern that took too long.
bool event_filter_verify(struct event_filter *filter, GError **error);

// A sentence for each name that may not mean what was meant, in `notes`, which frees them.
void event_filter_warn(const struct event_filter *filter, GPtrArray *notes);
