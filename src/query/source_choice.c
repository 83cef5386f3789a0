#include "query/source_choice.h"

#include "analysis/events/event_stacks.h"
#include "analysis/heap/priorities.h"
#include "analysis/heap/tree_source.h"
#include "analysis/kernel/kernel_sources.h"
#include "analysis/locks/wait_sources.h"
#include "analysis/tasks/request_source.h"
#include "query/heap_holding.h"
#include "query/heap_patterns.h"
#include "query/stack_options.h"

static const struct {
    const char *parameter, *title;
    source_builder *build;
} options[] = {
    {"lock", "Lock", contention_source_build},
    {"request", "Request", request_time_source_build},
    {"activity", "Activity", request_time_source_build},
    {"counter", "Counter", cpu_counter_source_build},
    {"priority", "Priorities", heap_source_build},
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
    if (query_text(query, "snapshot"))
        return source_kind_built_by(heap_source_build);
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

static bool check_heap_options(const struct query *query, GError **error)
{
    static const char *const of_time[] = {"from", "to", "thread", "no-when"};
    if (!query_source(query)->needs_heap)
        return !query_text(query, "snapshot") ||
               fail_usage(error, "--snapshot goes with a --source that is a heap");
    for (size_t i = 0; i < G_N_ELEMENTS(of_time); i++) {
        if (query_text(query, of_time[i]))
            return fail_usage(error, "a heap is one moment of a whole process, so it has no --%s",
                              of_time[i]);
    }
    enum stack_order order = query_view_options(query).order;
    if (order == ORDER_FIRST || order == ORDER_LAST)
        return fail_usage(error, "a heap has no times to sort by");
    g_auto(priority_rules) rules = {0};
    return priority_rules_init(&rules, query_text(query, "priority"), error);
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
    return check_heap_options(query, error) && query_check_events(query, error);
}

struct source_order {
    const struct source_kind *kind;
    struct source_options options;
    const struct query *query; // for a kind that needs a heap
};

// Without a memo, the larger form is gone before the paths are made.
static struct heap_tree *dominators_by_node(struct heap_question question, GError **error)
{
    g_autoptr(result) holder = result_new();
    question.result = holder;
    const struct heap_holds *holds = heap_recall_holds(&question, error);
    const struct dominator_tree *tree =
        holds ? heap_recall_dominators(&question, holds, error) : NULL;
    return tree ? dominator_tree_by_node(tree) : NULL;
}

// The tree is the one that the `heap` view's tables use.
static bool build_of_heap(const struct source_order *order, struct trace *trace,
                          struct stack_source **source, GError **error)
{
    struct source_options asked = order->options;
    if (!asked.heap) {
        *source = stack_source_new(UNIT_BYTES);
        (*source)->is_timeless = true;
        return true;
    }
    g_autoptr(result) holder = result_new();
    struct heap_question question = {order->query, trace, holder, asked.heap};
    bool is_retained = order->kind->build == retained_source_build;
    g_autoptr(heap_tree) own = is_retained ? dominators_by_node(question, error) : NULL;
    asked.tree = is_retained ? own : heap_question_spanning_tree(&question, error);
    return asked.tree && order->kind->build(trace, &asked, source, error);
}

static bool source_build(const void *input, struct trace *trace, void **value, size_t *size_bytes,
                         GError **error)
{
    const struct source_order *order = input;
    struct stack_source *source = NULL;
    if (!(order->kind->needs_heap ? build_of_heap(order, trace, &source, error)
                                  : order->kind->build(trace, &order->options, &source, error)))
        return false;
    *value = source;
    *size_bytes = source->samples.count * sizeof *source->samples.items +
                  source->table.stacks.count * sizeof *source->table.stacks.items;
    return trace_catalogue(trace, error);
}

// Whether a pruned source cannot give the answer.
static bool needs_all_paths(const struct query *query)
{
    enum stack_view_kind view = query_stack_view(query);
    return query->needs_all_paths || (view != VIEW_BY_NAME && view != VIEW_TREE) ||
           query_has_patterns(query) || query_text(query, "fold-percent") ||
           query_text(query, "drill") || query_text(query, "find");
}

static char *key_of(const struct query *query, const struct source_kind *kind, bool keeps_all_paths)
{
    static const char *const names[] = {"lock", "request",  "activity", "event", "where",
                                        "text", "priority", "counter",  NULL};
    g_autofree char *chosen = query_key(query, names);
    g_autofree char *heap = kind->needs_heap ? query_heap_key(query) : NULL;
    return g_strconcat(kind->name, keeps_all_paths ? " whole " : " ", chosen, heap, NULL);
}

char *query_source_key(const struct query *query, const struct source_kind *kind)
{
    return key_of(query, kind, kind->needs_heap && needs_all_paths(query));
}

static const struct stack_source *recall(const struct query *query,
                                         const struct source_order *order, struct trace *trace,
                                         struct result *result, GError **error)
{
    static const struct memo_kind sources = {"source", source_build,
                                             (GDestroyNotify)stack_source_free};
    g_autofree char *key = key_of(query, order->kind, order->options.keeps_all_paths);
    return query_recall(query, &sources, key, order, trace, result, error);
}

const struct stack_source *query_recall_heap_source(const struct query *query,
                                                    const struct source_kind *kind,
                                                    const struct heap_graph *heap,
                                                    struct trace *trace, struct result *result,
                                                    GError **error)
{
    // Most heaps are not pruned, so a memo has one source for all questions.
    struct source_order order = {
        kind, {.heap = heap, .keeps_all_paths = !query->memo && needs_all_paths(query)}, query};
    const struct stack_source *source = recall(query, &order, trace, result, error);
    if (!source || source->name_totals.count == 0 || !needs_all_paths(query))
        return source;
    order.options.keeps_all_paths = true;
    return recall(query, &order, trace, result, error);
}

const struct stack_source *query_recall_source(const struct query *query,
                                               const struct source_kind *kind, struct trace *trace,
                                               struct result *result, GError **error)
{
    const struct heap_graph *heap = NULL;
    if (kind->needs_heap)
        return query_recall_heap(query, trace, HEAP_EDGES, result, &heap, error)
                   ? query_recall_heap_source(query, kind, heap, trace, result, error)
                   : NULL;
    struct event_selection events = query_event_selection(query, &result->arena);
    struct source_order order = {kind,
                                 {&events, lock_of(query), query_text(query, "activity"),
                                  (uint64_t)query_number(query, "request", 0),
                                  query_text(query, "counter")}};
    return recall(query, &order, trace, result, error);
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
