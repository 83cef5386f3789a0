#include "query/events_selection.h"

#include "base/printable.h"

static const struct column selecting[] = {
    {"event", "Event", COLUMN_TEXT},
    {"where", "Where", COLUMN_TEXT},
    {"text", "Text", COLUMN_TEXT},
};

bool query_selects_events(const struct query *query)
{
    return query_text(query, "event") || query_text(query, "where") || query_text(query, "text");
}

static const char **texts_of(const struct query *query, const char *name, struct arena *arena)
{
    const char **texts = arena_new(arena, const char *, query->arguments.count + 1), **next = texts;
    for (size_t i = 0; i < query->arguments.count; i++) {
        if (strcmp(query->arguments.items[i].parameter->name, name) == 0)
            *next++ = query->arguments.items[i].text;
    }
    return texts;
}

struct event_selection query_event_selection(const struct query *query, struct arena *arena)
{
    return (struct event_selection){texts_of(query, "event", arena),
                                    texts_of(query, "where", arena),
                                    texts_of(query, "text", arena)};
}

bool query_event_filter(const struct query *query, const struct trace *trace,
                        struct event_filter *filter, GError **error)
{
    struct arena lists = {0};
    struct event_selection selection = query_event_selection(query, &lists);
    bool is_valid = event_filter_init(filter, &selection, trace, error);
    filter->range = query_range(query);
    arena_deinit(&lists);
    return is_valid;
}

bool query_check_events(const struct query *query, GError **error)
{
    g_auto(event_filter) filter = {0};
    return query_event_filter(query, NULL, &filter, error);
}

char **query_items(const struct query *query, const char *name)
{
    struct arena list = {0};
    g_autofree char *joined = g_strjoinv(",", (char **)texts_of(query, name, &list));
    arena_deinit(&list);
    char **items = g_strsplit(joined, ",", 0);
    for (char **item = items; *item; item++)
        g_strstrip(*item);
    return items;
}

void result_add_event_selection(struct result *result, const struct query *query)
{
    for (size_t i = 0; i < G_N_ELEMENTS(selecting); i++) {
        const char **texts = texts_of(query, selecting[i].name, &result->arena);
        g_autofree char *joined = g_strjoinv(i == 0 ? ", " : " and ", (char **)texts);
        if (*texts)
            result_add_fact(result, selecting[i].name, selecting[i].title, COLUMN_TEXT,
                            text_value(arena_text(&result->arena, joined)));
    }
}

bool result_finish_events(struct result *result, const struct query *query,
                          struct event_filter *filter, uint64_t count, GError **error)
{
    if (!event_filter_verify(filter, error))
        return false;
    result_add_fact(result, "events", "Events", COLUMN_COUNT,
                    filter->absence && filter->has_no_kind ? NOT_RECORDED : integer_value(count));
    result_add_event_selection(result, query);
    result_add_selection(result, query);

    result->quality.damage.lost_events = filter->trace->lost_kernel_events;
    const struct decoder *decoder = &filter->decoder;
    if (decoder->block || decoder->misfit_count > 0) {
        result->quality.undecoded_events = integer_value(decoder->misfit_count);
        result->quality.partly_decoded_events = integer_value(decoder->partial_count);
    }
    if (filter->absence && filter->has_no_kind)
        result->quality.not_recorded = arena_text(&result->arena, filter->absence);
    else if (filter->absence || (count == 0 && filter->trace->event_count > 0))
        result_add_note(result, filter->absence ?: "No event passes the selection.");
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    event_filter_warn(filter, notes);
    for (unsigned i = 0; i < notes->len; i++)
        result_add_note(result, notes->pdata[i]);
    return true;
}

void result_add_key_column(struct result *result, const struct event_key *key, bool is_taken)
{
    const char *name =
        arena_printf(&result->arena, "%s%s", is_taken ? FIELD_PREFIX : "", key->label ?: key->text);
    g_autofree char *title = printable_copy(name);
    result_add_columns(result,
                       &(struct column){name, arena_text(&result->arena, title), COLUMN_FIELD}, 1);
}
