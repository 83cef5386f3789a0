#include "query/source_choice.h"

#include "analysis/events/event_stacks.h"
#include "analysis/locks/wait_sources.h"
#include "analysis/tasks/request_source.h"

static const struct {
    const char *parameter, *title;
    source_builder *build;
} options[] = {
    {"lock", "Lock", contention_source_build},
    {"request", "Request", request_time_source_build},
    {"activity", "Activity", request_time_source_build},
};

struct choice source_choice(size_t index)
{
    return (struct choice){source_kinds[index].name, source_kinds[index].summary};
}

const struct source_kind *source_kind_built_by(source_builder *build)
{
    const struct source_kind *kind = source_kinds;
    while (kind->build != build)
        kind++;
    return kind;
}

const struct source_kind *query_source(const struct query *query)
{
    if (query_text(query, "source"))
        return &source_kinds[(size_t)query_number(query, "source", 0)];
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (query_text(query, options[i].parameter))
            return source_kind_built_by(options[i].build);
    }
    return query_selects_events(query) ? source_kind_built_by(event_stacks_build) : source_kinds;
}

// 0 if it is not set, or is no id.
static uint64_t lock_of(const struct query *query)
{
    const char *text = query_text(query, "lock") ?: "";
    guint64 id = 0;
    g_ascii_string_to_unsigned(text + (g_ascii_strncasecmp(text, "0x", 2) == 0 ? 2 : 0), 16, 1,
                               UINT64_MAX, &id, NULL);
    return id;
}

bool query_check_source(const struct query *query, GError **error)
{
    source_builder *build = query_source(query)->build;
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (query_text(query, options[i].parameter) && build != options[i].build)
            return fail_usage(error, "--%s goes with --source %s", options[i].parameter,
                              source_kind_built_by(options[i].build)->name);
    }
    if (query_selects_events(query) && build != event_stacks_build)
        return fail_usage(error, "--event, --where and --text go with --source events");
    if (query_text(query, "lock") && lock_of(query) == 0)
        return fail_usage(error, "--lock takes an id as `perfglass locks` shows it, not '%s'",
                          query_text(query, "lock"));
    if (query_number(query, "request", 1) == 0)
        return fail_usage(error, "requests are numbered from 1");
    return query_check_events(query, error);
}

struct source_order {
    const struct source_kind *kind;
    struct source_options options;
};

static bool source_build(const void *input, struct trace *trace, void **value, size_t *size_bytes,
                         GError **error)
{
    const struct source_order *order = input;
    struct stack_source *source = NULL;
    if (!order->kind->build(trace, &order->options, &source, error))
        return false;
    *value = source;
    *size_bytes = source->samples.count * sizeof *source->samples.items +
                  source->table.stacks.count * sizeof *source->table.stacks.items;
    return trace_catalogue(trace, error);
}

char *query_source_key(const struct query *query, const struct source_kind *kind)
{
    static const char *const names[] = {"lock",  "request", "activity", "event",
                                        "where", "text",    NULL};
    g_autofree char *chosen = query_key(query, names);
    return g_strconcat(kind->name, " ", chosen, NULL);
}

const struct stack_source *query_recall_source(const struct query *query,
                                               const struct source_kind *kind, struct trace *trace,
                                               struct result *result, GError **error)
{
    static const struct memo_kind sources = {"source", source_build,
                                             (GDestroyNotify)stack_source_free};
    struct event_selection events = query_event_selection(query, &result->arena);
    struct source_order order = {kind,
                                 {&events, lock_of(query), query_text(query, "activity"),
                                  (uint64_t)query_number(query, "request", 0)}};
    g_autofree char *key = query_source_key(query, kind);
    return query_recall(query, &sources, key, &order, trace, result, error);
}

void result_add_source_selection(struct result *result, const struct query *query)
{
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        const char *text = query_text(query, options[i].parameter);
        if (text)
            result_add_fact(result, options[i].parameter, options[i].title, COLUMN_TEXT,
                            text_value(text));
    }
    result_add_event_selection(result, query);
}
