#include "query/info_heap.h"

#include "analysis/heap/census.h"
#include "query/heap_supply.h"

static void add_facts(const struct trace *trace, const struct heap_graph *graph,
                      struct result *result)
{
    struct amount whole = {0};
    for (heap_node_id node = 0; node < heap_node_count(graph); node++)
        amount_add(&whole, heap_node_amount(graph, node), 1);
    const struct fact facts[] = {
        {{"format", "Format", COLUMN_TEXT}, text_value(trace->format)},
        {{"version", "Version", COLUMN_ID}, integer_value(trace->format_version)},
        {{"taken_at", "Taken", COLUMN_TEXT}, text_value(graph->taken_at)},
        {{"tool", "Tool", COLUMN_TEXT}, text_value(graph->tool)},
        {{"machine", "Machine", COLUMN_TEXT}, text_value(graph->machine_name)},
        {{"process", "Process", COLUMN_TEXT}, text_value(graph->process_name)},
        {{"pid", "PID", COLUMN_ID}, graph->pid ? integer_value(graph->pid) : NOT_RECORDED},
        {{"objects", "Objects", COLUMN_COUNT}, number_value(whole.count)},
        {{"bytes", "Heap", COLUMN_BYTES}, number_value(whole.metric)},
        {{"references", "References", COLUMN_COUNT}, integer_value(graph->edges.count)},
        {{"sampled", "Sampled", COLUMN_FIELD}, {VALUE_BOOLEAN, .integer = graph->is_sampled}},
        {{"log", NULL, COLUMN_TEXT}, text_value(graph->log)},
        // Scripts find these in the summary of every file.
        {{"events", NULL, COLUMN_COUNT}, integer_value(0)},
        {{"duration_ms", NULL, COLUMN_MS}, number_value(0)},
        {{"stop_reason", NULL, COLUMN_TEXT}, NOT_RECORDED},
    };
    result_add_facts(result, facts, G_N_ELEMENTS(facts), true);
}

// The row that scripts find for each process of a trace.
static void add_process(const struct heap_graph *graph, struct result *result)
{
    static const struct column columns[] = {
        {"pid", "PID", COLUMN_ID},
        {"name", "Name", COLUMN_TEXT},
        {"cpu_ms", "CPU ms", COLUMN_MS},
    };
    result_add_columns(result, columns, G_N_ELEMENTS(columns));
    if (graph->pid)
        result_add_row(result, integer_value(graph->pid), text_value(graph->process_name),
                       NOT_RECORDED);
}

bool info_describe_heap(const struct query *query, struct trace *trace, struct result *result,
                        GError **error)
{
    const struct heap_graph *graph = NULL;
    if (!query_recall_heap(query, trace, HEAP_EDGES, result, &graph, error))
        return false;
    result->title = "Heap snapshot";
    result->shape = SHAPE_DETAILS;
    add_facts(trace, graph, result);
    if (!query->is_brief)
        add_process(graph, result);
    result_add_note(result, "`perfglass heap` shows what it holds, and why.");
    return true;
}
