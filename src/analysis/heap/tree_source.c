#include "analysis/heap/tree_source.h"

#include "analysis/heap/census.h"
#include "analysis/heap/path_maker.h"
#include "analysis/heap/type_frames.h"
#include "base/text.h"

enum {
    FEW_PATHS = 1 << 18,
    NODES_PER_PATH = 32,
};

// A path costs the stack engine about as much as ten objects cost the graph. So each of these is
// tried until one gives few paths. If none does, losing order gains little, and the last keeps
// most.
static const struct attempt {
    uint32_t most_returns;
    uint32_t allowances; // of paths; 0 for any number
} attempts[] = {{24, 1}, {4, 1}, {0, 2}, {24, 0}};

struct tracer {
    const struct heap_graph *graph;
    frame_id *frames; // by type
    struct path_maker maker;
    size_t most_paths;
};

static uint32_t trace_step(void *context, stack_id holder, heap_node_id node)
{
    struct tracer *tracer = context;
    if (tracer->maker.table->stacks.count > tracer->most_paths)
        return NO_ID;
    return path_maker_extend(&tracer->maker, holder,
                             tracer->frames[tracer->graph->node_types.items[node]]);
}

// Gives each node's stack, or NULL if they would be more than `most_paths`.
static bool trace_paths(const struct heap_graph *graph, const struct heap_tree *tree,
                        uint32_t most_returns, size_t most_paths, struct watch *watch,
                        struct stack_source *source, stack_id **paths, GError **error)
{
    struct stack_table *table = &source->table;
    g_autofree frame_id *frames = g_new(frame_id, graph->types.count);
    for (heap_type_id type = 0; type < graph->types.count; type++)
        frames[type] = stack_table_frame_of_name(
            table, heap_type_frame_name(&graph->types.items[type], table));
    table->stacks.count = 0;
    id_map_deinit(&table->stack_by_parts);
    struct tracer tracer = {graph, frames, {table, most_returns}, most_paths};
    struct tree_descent descent = {
        trace_step, &tracer, NO_ID,
        path_maker_extend(&tracer.maker, NO_ID, stack_table_label(table, NOT_REACHABLE))};
    bool is_done = heap_tree_descend(graph, tree, &descent, watch, paths, error);
    source->has_lost_order = tracer.maker.has_lost_order;
    path_maker_deinit(&tracer.maker);
    id_map_deinit(&table->stack_by_parts);
    return is_done;
}

static void add_samples(struct stack_source *source, const struct heap_graph *graph,
                        const stack_id *paths)
{
    g_autofree struct amount *sums = g_new0(struct amount, source->table.stacks.count);
    for (heap_node_id node = 0; node < heap_node_count(graph); node++)
        amount_add(&sums[paths[node]], heap_node_amount(graph, node), 1);
    for (stack_id stack = 0; stack < source->table.stacks.count; stack++) {
        if (sums[stack].count == 0)
            continue;
        vector_push(&source->samples,
                    (struct sample){.metric = sums[stack].metric, .stack = stack});
        vector_push(&source->counts, sums[stack].count);
    }
}

// A snapshot may have a root of that name as well.
static double unreachable_bytes(struct stack_source *source)
{
    frame_id wanted = stack_table_label(&source->table, NOT_REACHABLE);
    g_autofree bool *is_below = g_new0(bool, source->table.stacks.count);
    for (stack_id stack = 0; stack < source->table.stacks.count; stack++) {
        struct stack_node node = source->table.stacks.items[stack];
        is_below[stack] = node.frame == wanted || (node.caller != NO_ID && is_below[node.caller]);
    }
    double bytes = 0;
    for (size_t i = 0; i < source->samples.count; i++)
        bytes += is_below[source->samples.items[i].stack] ? source->samples.items[i].metric : 0;
    return bytes;
}

static void add_remark(struct stack_source *source)
{
    g_autoptr(GString) text = g_string_new(NULL);
    double bytes = unreachable_bytes(source);
    if (bytes > 0) {
        g_string_printf(text, "%.0f", bytes);
        text_group_thousands(text);
        g_string_append(text, " bytes of the heap are under " NOT_REACHABLE
                              "; --exclude 'not reachable' leaves them out. ");
    }
    if (source->has_lost_order)
        g_string_append(text, "The paths are too many or too long to keep whole, so the types "
                              "below " UNORDERED " are in no order. Figures by name are exact. "
                              "A focus, a group or a fold keeps the order, and takes longer.");
    source->remark = text->len > 0 ? arena_text(&source->arena, g_strchomp(text->str)) : NULL;
}

bool heap_tree_source(const struct source_options *options, const struct heap_tree *tree,
                      struct watch *watch, struct stack_source **result, GError **error)
{
    const struct heap_graph *graph = options->heap;
    g_autoptr(stack_source) source = stack_source_new(UNIT_BYTES);
    size_t allowance = MAX(FEW_PATHS, heap_node_count(graph) / NODES_PER_PATH);
    g_autofree stack_id *paths = NULL;
    const struct attempt *attempt = options->keeps_order ? &(struct attempt){KEEP_ORDER} : attempts;
    for (; !paths; attempt++) {
        if (!trace_paths(graph, tree, attempt->most_returns,
                         allowance * attempt->allowances ?: SIZE_MAX, watch, source, &paths, error))
            return false;
    }
    add_samples(source, graph, paths);
    add_remark(source);
    source->is_timeless = true;
    source->count_title = "Objects";
    *result = g_steal_pointer(&source);
    return true;
}
