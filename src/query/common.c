#include "query/common.h"

#include "model/selection.h"

const struct parameter *view_common_parameters(const struct view *view)
{
    static const struct parameter parameters[] = {
        {"from", PARAMETER_NUMBER, "MS", "Start here, in ms from the trace's start"},
        {"to", PARAMETER_NUMBER, "MS", "End here"},
        {"thread", PARAMETER_TEXT, "NAME|TID", "Only this thread, or those of this name"},
        {"process", PARAMETER_TEXT, "NAME|PID", "Only this process, or this .NET assembly"},
        {"top", PARAMETER_COUNT, "N", "Show at most N rows; 0 is all"},
        {NULL},
    };
    return parameters + (view->is_of_heaps ? 3 : 0);
}

const void *query_recall(const struct query *query, const struct memo_kind *kind, const char *key,
                         const void *input, struct trace *trace, struct result *result,
                         GError **error)
{
    struct memo_entry *entry = NULL;
    if (!memo_recall(query->memo, kind, key, input, trace, &entry, error))
        return NULL;
    vector_push(&result->held, entry);
    return memo_entry_value(entry);
}

char *query_key(const struct query *query, const char *const *names)
{
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < query->arguments.count; i++) {
        const struct argument *argument = &query->arguments.items[i];
        if (!names || g_strv_contains(names, argument->parameter->name))
            g_string_append_printf(key, "%s %zu %s ", argument->parameter->name,
                                   strlen(argument->text), argument->text);
    }
    for (size_t i = 0; !names && i < query->earlier.count; i++)
        g_string_append_printf(key, "after %p ", (void *)query->earlier.items[i].memo);
    return g_string_free(key, false);
}

size_t query_top(const struct query *query, size_t brief_count)
{
    return (size_t)query_number(query, "top", query->is_brief ? (double)brief_count : 0);
}

void query_arrange_part(const struct query *query, struct result *part, const char *order,
                        size_t brief_count)
{
    result_sort(part, result_column(part, order), false);
    if (query->is_brief)
        result_set_row_count(part, part->row_count, query_top(query, brief_count));
}

bool query_sort_column(const struct query *query, const struct result *result, const char *order,
                       size_t *column, GError **error)
{
    const char *asked = query_text(query, "sort") ?: order;
    g_autofree char *wanted = g_strdelimit(g_ascii_strdown(asked, -1), "-", '_');
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < result->columns.count; i++) {
        const char *name = result->columns.items[i].name;
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", name);
        if (g_ascii_strcasecmp(name, wanted) == 0) {
            *column = i;
            return true;
        }
    }
    for (*column = 0; *column < result->columns.count; ++*column) {
        const char *title = result->columns.items[*column].title;
        if (title && g_ascii_strcasecmp(title, asked) == 0)
            return true;
    }
    return fail_usage(error, "there is no column '%s' to sort by; there are %s", asked, names->str);
}

bool query_arrange_rows(const struct query *query, struct result *result, const char *order,
                        size_t brief_count, GError **error)
{
    size_t column = 0;
    if (!query_sort_column(query, result, order, &column, error))
        return false;
    result_sort(result, column, query_text(query, "reverse"));
    result_set_row_count(result, result->row_count, query_top(query, brief_count));
    return true;
}

struct time_range query_range(const struct query *query)
{
    return (struct time_range){query_number(query, "from", -INFINITY) * NS_PER_MS,
                               query_number(query, "to", INFINITY) * NS_PER_MS};
}

bool query_threads(const struct query *query, const struct trace *trace, struct result *result,
                   const bool **selected, GError **error)
{
    const char *process = query_text(query, "process"), *thread = query_text(query, "thread");
    *selected = NULL;
    return (!process && !thread) ||
           trace_select_threads(trace, process, thread, &result->arena, selected, error);
}

const char *const NO_RUNTIME = "No .NET runtime was recorded in the selected processes.";

bool threads_have_runtime(const struct trace *trace, const bool *selected)
{
    bool has_runtime = !selected || trace->recorded == 0;
    for (thread_id id = 0; id < trace->threads.count && !has_runtime; id++)
        has_runtime = selected[id] && trace_process_of(trace, id)->has_runtime;
    return has_runtime;
}

bool query_selection(const struct query *query, const struct trace *trace, struct result *result,
                     struct selection *selection, GError **error)
{
    selection->range = query_range(query);
    if (!query_threads(query, trace, result, &selection->threads, error))
        return false;
    bool *processes = arena_new(&result->arena, bool, trace->processes.count + 1);
    for (size_t i = 0; i < trace->threads.count; i++)
        processes[trace->threads.items[i].process] |= !selection->threads || selection->threads[i];
    selection->processes = processes;
    selection->has_runtime = threads_have_runtime(trace, selection->threads);
    return true;
}

void result_add_thread_selection(struct result *result, const struct query *query)
{
    const char *process = query_text(query, "process"), *thread = query_text(query, "thread");
    if (process)
        result_add_fact(result, "process", "Process", COLUMN_TEXT, text_value(process));
    if (thread)
        result_add_fact(result, "thread", "Thread", COLUMN_TEXT, text_value(thread));
}

void result_add_selection(struct result *result, const struct query *query)
{
    result_add_thread_selection(result, query);
    double from_ms = query_number(query, "from", NAN), to_ms = query_number(query, "to", NAN);
    if (!isnan(from_ms))
        result_add_fact(result, "from_ms", "From", COLUMN_TIME, number_value(from_ms));
    if (!isnan(to_ms))
        result_add_fact(result, "to_ms", "To", COLUMN_TIME, number_value(to_ms));
}

void result_add_facts(struct result *result, const struct fact *facts, size_t count,
                      bool is_recorded)
{
    for (size_t i = 0; i < count; i++)
        vector_push(&result->summary,
                    (struct fact){facts[i].column, is_recorded ? facts[i].value : NOT_RECORDED});
}

double *source_sum_by_thread(const struct stack_source *source, size_t thread_count,
                             struct time_range range)
{
    double *sums = g_new0(double, thread_count + 1);
    for (size_t i = 0; i < source->samples.count; i++) {
        struct clipped_sample part;
        if (time_range_clip(range, source, &source->samples.items[i], &part))
            sums[source->samples.items[i].thread] += part.metric;
    }
    return sums;
}

void result_describe_source(struct result *result, const struct stack_source *source)
{
    struct quality *quality = &result->quality;
    quality->clock = source->clock ? arena_text(&result->arena, source->clock) : NULL;
    if (source->not_recorded) {
        quality->not_recorded = arena_text(&result->arena, source->not_recorded);
        return;
    }
    quality->damage.lost_events = MAX(quality->damage.lost_events, source->lost_kernel_events);
    quality->is_estimated |= source->estimate != NULL;
    result_add_note(result, source->estimate);
    result_add_note(result, source->remark);
}
