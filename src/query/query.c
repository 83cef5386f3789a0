#include "query/query.h"

struct query *query_new(const struct view *view)
{
    struct query *made = g_new0(struct query, 1);
    made->view = view;
    return made;
}

struct query *query_copy(const struct query *query)
{
    struct query *copy = query_new(query->view);
    copy->is_brief = query->is_brief;
    copy->is_paged = query->is_paged;
    copy->needs_all_paths = query->needs_all_paths;
    copy->memo = query->memo;
    for (size_t i = 0; i < query->arguments.count; i++) {
        struct argument argument = query->arguments.items[i];
        argument.text = arena_text(&copy->arena, argument.text);
        vector_push(&copy->arguments, argument);
    }
    for (size_t i = 0; i < query->earlier.count; i++)
        query_add_earlier(copy, query->earlier.items[i].trace, query->earlier.items[i].memo);
    return copy;
}

void query_add_earlier(struct query *query, struct trace *handle, struct memo *memo)
{
    vector_push(&query->earlier, (struct earlier_trace){trace_ref(handle), memo});
}

void query_free(struct query *query)
{
    if (!query)
        return;
    for (size_t i = 0; i < query->earlier.count; i++)
        trace_free(query->earlier.items[i].trace);
    vector_deinit(&query->earlier);
    vector_deinit(&query->arguments);
    arena_deinit(&query->arena);
    g_free(query);
}

static bool parse_choice(const struct parameter *parameter, const char *text, double *number,
                         GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; parameter->choice(i).name; i++) {
        const char *name = parameter->choice(i).name;
        if (g_ascii_strcasecmp(name, text) == 0) {
            *number = (double)i;
            return true;
        }
        g_string_append(names, i == 0 ? "" : parameter->choice(i + 1).name ? ", " : " or ");
        g_string_append(names, name);
    }
    return fail_usage(error, "--%s takes %s, not '%s'", parameter->name, names->str, text);
}

bool argument_parse(const struct parameter *parameter, const char *text, double *number,
                    GError **error)
{
    if (parameter->type == PARAMETER_FLAG || parameter->type == PARAMETER_TEXT)
        return true;
    if (parameter->type == PARAMETER_CHOICE)
        return parse_choice(parameter, text, number, error);

    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    bool is_number = end != text && *end == '\0' && fabs(*number) < 0x1p63;
    const char *wanted = is_number ? NULL : "a number";
    if (parameter->type == PARAMETER_COUNT &&
        (!is_number || *number < 0 || *number != floor(*number)))
        wanted = "a whole number, 0 or more";
    if (parameter->type == PARAMETER_PERCENT && (!is_number || *number < 0 || *number > 100))
        wanted = "a number from 0 to 100";
    const char *unit = g_strcmp0(parameter->placeholder, "MS") == 0        ? " of milliseconds"
                       : g_strcmp0(parameter->placeholder, "SECONDS") == 0 ? " of seconds"
                                                                           : "";
    return !wanted ||
           fail_usage(error, "--%s takes %s%s, not '%s'", parameter->name, wanted, unit, text);
}

static const struct parameter *find_parameter(const struct parameter *parameters, const char *name)
{
    for (; parameters->name; parameters++) {
        if (strcmp(parameters->name, name) == 0)
            return parameters;
    }
    return NULL;
}

bool query_set(struct query *query, const char *name, const char *text, GError **error)
{
    return query_set_lasting(query, name, arena_text(&query->arena, text), error);
}

bool query_set_lasting(struct query *query, const char *name, const char *text, GError **error)
{
    const struct parameter *parameter =
        find_parameter(query->view->parameters, name)
            ?: find_parameter(view_common_parameters(query->view), name);
    if (!parameter)
        return fail_usage(error, "%s has no option --%s", query->view->name, name);
    if (parameter->type == PARAMETER_TEXT && !parameter->repeats && query_text(query, name))
        return fail_usage(error, "--%s can be given only once", name);
    struct argument argument = {parameter, text};
    if (!argument_parse(parameter, text, &argument.number, error))
        return false;
    vector_push(&query->arguments, argument);
    return true;
}

bool query_check(const struct query *query, GError **error)
{
    if (query_number(query, "from", -INFINITY) > query_number(query, "to", INFINITY))
        return fail_usage(error, "--from %s is later than --to %s", query_text(query, "from"),
                          query_text(query, "to"));
    return !query->view->check || query->view->check(query, error);
}

bool query_check_file_count(const struct query *query, size_t count, GError **error)
{
    const struct view *view = query->view;
    if (view->is_of_heaps && !view->compares && count > 1)
        return fail_usage(
            error, "%s takes one file; --view chooses a table, and 'perfglass diff' compares files",
            view->name);
    return (view->compares ? count > 1 : count == 1) ||
           fail_usage(error, "%s takes %s; see 'perfglass %s --help'", view->name,
                      view->compares ? "two files or more" : "one trace file", view->name);
}

bool query_run(const struct query *query, struct trace *trace, struct result **answer,
               GError **error)
{
    g_autoptr(result) made = result_new();
    bool is_answered = query->view->run(query, trace, made, error);
    if (trace->is_heap_snapshot && !made->is_of_heap && !query->view->compares) {
        made->quality.not_recorded = "The file is a heap snapshot, which has no events or samples; "
                                     "`perfglass heap` reads it.";
        made->quality.notes.count = 0;
        if (!is_answered)
            g_prefix_error(error, "%s is a heap snapshot, for `perfglass heap`: ", trace->path);
    }
    if (!is_answered)
        return false;
    uint64_t own_lost_events = made->quality.damage.lost_events;
    made->quality.damage = trace->damage;
    made->quality.damage.lost_events += own_lost_events;
    if (trace->dropped_bytes > 0)
        result_add_note(made,
                        "This is the newest part of a longer recording, so a request, GC or lock "
                        "wait that began earlier is missing. A larger --ring-mb keeps more.");
    for (size_t i = 0; i < trace->warnings.count; i++)
        result_add_note(made, trace->warnings.items[i]);
    double duration_ms = (double)trace->duration_ns / NS_PER_MS;
    if (query_number(query, "from", 0) > duration_ms)
        result_add_note(made, arena_printf(&made->arena,
                                           "The time range starts after the trace's last event, "
                                           "which is at %.3f ms.",
                                           duration_ms));
    *answer = g_steal_pointer(&made);
    return true;
}

static const struct argument *find_argument(const struct query *query, const char *name)
{
    for (size_t i = query->arguments.count; i > 0; i--) {
        if (strcmp(query->arguments.items[i - 1].parameter->name, name) == 0)
            return &query->arguments.items[i - 1];
    }
    return NULL;
}

const char *query_text(const struct query *query, const char *name)
{
    const struct argument *argument = find_argument(query, name);
    return argument ? argument->text : NULL;
}

double query_number(const struct query *query, const char *name, double fallback)
{
    const struct argument *argument = find_argument(query, name);
    return argument ? argument->number : fallback;
}
