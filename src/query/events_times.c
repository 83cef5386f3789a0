#include "query/events_times.h"

struct gathering {
    struct event_filter *filter;
    struct event_census *census;
    struct id_map list_by_type_and_thread;
};

static void census_free(void *value)
{
    struct event_census *census = value;
    for (size_t i = 0; i < census->lists.count; i++)
        vector_deinit(&census->lists.items[i].times_ns);
    vector_deinit(&census->lists);
    g_free(census);
}

static void on_event(void *state, const struct event *event)
{
    struct gathering *self = state;
    if (!event_filter_takes(self->filter, event))
        return;
    uint32_t *index =
        id_map_place(&self->list_by_type_and_thread, id_pair(event->type->index, event->thread));
    if (*index == NO_ID) {
        *index = (uint32_t)self->census->lists.count;
        vector_push(&self->census->lists, (struct event_times){event->type->index, event->thread});
    }
    vector_push(&self->census->lists.items[*index].times_ns, event->time_ns);
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    return event_filter_bind(((struct gathering *)state)->filter, type) ? on_event : NULL;
}

static bool census_build(const void *selection, struct trace *trace, void **value,
                         size_t *size_bytes, GError **error)
{
    struct event_census *census = *value = g_new0(struct event_census, 1);
    g_auto(event_filter) filter = {0};
    struct gathering gathering = {&filter, census};
    bool is_read = event_filter_init(&filter, selection, trace, error) &&
                   event_filter_prepare(&filter, trace, error) &&
                   trace_scan(trace, &(struct event_subscriber){subscribe, &gathering}, error) &&
                   event_filter_verify(&filter, error);
    id_map_deinit(&gathering.list_by_type_and_thread);
    for (size_t i = 0; is_read && i < census->lists.count; i++) {
        // A thread's events are in order unless several sessions wrote them, or there is damage.
        time_list_order(&census->lists.items[i].times_ns);
        *size_bytes += census->lists.items[i].times_ns.count * sizeof(int64_t);
    }
    return is_read;
}

const struct event_census *query_recall_census(const struct query *query, struct trace *trace,
                                               struct result *result, GError **error)
{
    static const struct memo_kind censuses = {"event times", census_build, census_free};
    static const char *const names[] = {"event", "where", "text", NULL};
    // One census of all events serves every choice of names.
    bool is_shared = query->memo && !query_text(query, "where") && !query_text(query, "text");
    struct event_selection selection =
        is_shared ? (struct event_selection){0} : query_event_selection(query, &result->arena);
    g_autofree char *key = query_key(query, names);
    return query_recall(query, &censuses, is_shared ? "" : key, &selection, trace, result, error);
}
