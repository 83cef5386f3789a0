// How many events of each kind a trace holds.
#include "query/events_answers.h"

#include "query/events_kinds.h"
#include "query/events_times.h"

struct kind_row {
    const struct event_type *type;
    uint64_t count;
    const char *pattern;
};

// Threads have no names until the scan ends, so each is counted apart and chosen afterwards.
struct thread_count {
    event_type_id type;
    thread_id thread;
    uint64_t count;
};

struct counter {
    struct event_filter *filter;
    struct id_map index_by_type_and_thread;
    VECTOR(struct thread_count) counts;
};

static const struct column columns[] = {
    {"provider", "Provider", COLUMN_TEXT}, {"id", "Id", COLUMN_ID, 1},
    {"name", "Event", COLUMN_TEXT},        {"count", "Count", COLUMN_COUNT},
    {"pattern", NULL, COLUMN_TEXT},
};

static void read_row(const void *state, size_t index, struct value *values)
{
    const struct kind_row *row = (const struct kind_row *)state + index;
    *values++ = text_value(row->type->provider);
    *values++ = integer_value(row->type->id);
    *values++ = text_value(row->type->name);
    *values++ = integer_value(row->count);
    *values = text_value(row->pattern);
}

static void count_event(void *state, const struct event *event)
{
    struct counter *counter = state;
    if (!event_filter_takes(counter->filter, event))
        return;
    uint32_t *index = id_map_place(&counter->index_by_type_and_thread,
                                   id_pair(event->type->index, event->thread));
    if (*index == NO_ID) {
        *index = (uint32_t)counter->counts.count;
        vector_push(&counter->counts, (struct thread_count){event->type->index, event->thread});
    }
    counter->counts.items[*index].count++;
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    return event_filter_bind(((struct counter *)state)->filter, type) ? count_event : NULL;
}

// A memo's census saves the scan, unless the events' content decides.
static bool count_threads(const struct query *query, struct trace *trace, struct result *result,
                          struct counter *counter, GError **error)
{
    if (!query->memo || event_filter_reads_events(counter->filter))
        return trace_scan(trace, &(struct event_subscriber){subscribe, counter}, error);
    const struct event_census *census = query_recall_census(query, trace, result, error);
    for (size_t i = 0, first = 0; census && i < census->lists.count; i++) {
        const struct event_times *list = &census->lists.items[i];
        vector_push(&counter->counts,
                    (struct thread_count){
                        list->type, list->thread,
                        time_list_within(&list->times_ns, counter->filter->range, &first)});
    }
    return census != NULL;
}

// Gives a row for each event type.
static bool count_types(const struct query *query, struct trace *trace, struct result *result,
                        struct event_filter *filter, struct kind_row **rows, GError **error)
{
    bool is_filtered = query_text(query, "process") || query_text(query, "thread") ||
                       query_text(query, "from") || query_text(query, "to") ||
                       event_filter_reads_events(filter);
    struct counter counter = {filter};
    const bool *selected = NULL;
    bool is_counted = (is_filtered ? count_threads(query, trace, result, &counter, error)
                                   : trace_catalogue(trace, error)) &&
                      query_threads(query, trace, result, &selected, error);

    *rows = arena_new(&result->arena, struct kind_row, trace->event_types.count);
    g_autofree bool *is_named = event_filter_bind_all(filter);
    const char **patterns = event_kind_patterns(trace, &result->arena);
    for (size_t i = 0; i < trace->event_types.count; i++) {
        const struct event_type *type = trace->event_types.items[i];
        (*rows)[i] =
            (struct kind_row){type, !is_filtered && is_named[i] ? type->count : 0, patterns[i]};
    }
    for (size_t i = 0; is_counted && i < counter.counts.count; i++) {
        struct thread_count part = counter.counts.items[i];
        if (is_named[part.type] && (!selected || selected[part.thread]))
            (*rows)[part.type].count += part.count;
    }
    id_map_deinit(&counter.index_by_type_and_thread);
    vector_deinit(&counter.counts);
    return is_counted;
}

static int compare_newest_first(const void *left, const void *right)
{
    const struct kind_row *a = left, *b = right;
    return event_kind_compare(a->type, b->type)
               ?: compare_values(b->type->version, a->type->version);
}

static int compare_most_first(const void *left, const void *right)
{
    const struct kind_row *a = left, *b = right;
    return compare_values(b->count, a->count) ?: event_kind_compare(a->type, b->type);
}

// Leaves one row for each kind that has events, and gives their number.
static size_t merge_versions(struct kind_row *rows, size_t count)
{
    qsort(rows, count, sizeof *rows, compare_newest_first);
    size_t merged = 0;
    for (size_t i = 0; i < count; i++) {
        if (merged > 0 && event_kind_compare(rows[merged - 1].type, rows[i].type) == 0)
            rows[merged - 1].count += rows[i].count;
        else if (rows[i].count > 0)
            rows[merged++] = rows[i];
    }
    qsort(rows, merged, sizeof *rows, compare_most_first);
    return merged;
}

bool events_stats(const struct query *query, struct trace *trace, struct result *result,
                  GError **error)
{
    g_auto(event_filter) filter = {0};
    struct kind_row *rows = NULL;
    if (!query_event_filter(query, trace, &filter, error) ||
        !event_filter_prepare(&filter, trace, error) ||
        !count_types(query, trace, result, &filter, &rows, error))
        return false;
    size_t count = merge_versions(rows, trace->event_types.count);
    uint64_t events = 0;
    for (size_t i = 0; i < count; i++)
        events += rows[i].count;

    result->title = "Events by kind";
    if (!result_finish_events(result, query, &filter, events, error))
        return false;
    result_add_fact(result, "kinds", "Kinds", COLUMN_COUNT, integer_value(count));
    result_add_columns(result, columns, G_N_ELEMENTS(columns));
    result->main_column = result_column(result, "name");
    result->read_row = read_row;
    result->state = rows;
    result->row_count = count;
    return query_arrange_rows(query, result, "count", 0, error);
}
