#include "analysis/heap/tree_source.h"

#include "analysis/heap/census.h"
#include "analysis/heap/dominator_tree.h"
#include "analysis/heap/path_maker.h"
#include "analysis/heap/pruning.h"
#include "analysis/heap/type_frames.h"
#include "base/large_array.h"
#include "base/text.h"

struct tracer {
    const struct heap_graph *graph;
    frame_id *frames; // by type
    struct path_maker maker;
};

static uint32_t trace_step(void *context, path_id holder, heap_node_id node)
{
    struct tracer *tracer = context;
    return path_maker_extend(&tracer->maker, holder,
                             tracer->frames[tracer->graph->node_types.items[node]]);
}

// Gives the amount of each path's own objects; NULL on failure. The caller frees that and `paths`.
static struct amount *trace_paths(const struct heap_graph *graph, const struct heap_tree *tree,
                                  struct watch *watch, struct stack_table *table,
                                  path_forest *paths, GError **error)
{
    g_autofree frame_id *frames = g_new(frame_id, graph->types.count);
    for (heap_type_id type = 0; type < graph->types.count; type++)
        frames[type] = stack_table_frame_of_name(
            table, heap_type_frame_name(&graph->types.items[type], table));
    struct tracer tracer = {graph, frames};
    struct tree_descent descent = {
        trace_step, &tracer, NO_ID,
        path_maker_extend(&tracer.maker, NO_ID, stack_table_label(table, NOT_REACHABLE))};
    g_autofree path_id *by_node = heap_tree_descend(graph, tree, &descent, watch, error);
    path_maker_finish(&tracer.maker);
    *paths = tracer.maker.paths;
    if (!by_node)
        return NULL;
    struct amount *own = large_array_new(struct amount, paths->count);
    for (heap_node_id node = 0; node < heap_node_count(graph); node++)
        amount_add(&own[by_node[node]], heap_node_amount(graph, node), 1);
    return own;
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
    if (source->name_totals.count > 0)
        g_string_append(text, "The heap has so many or such long paths that its tree sums some "
                              "of them as " PRUNED ". A focus or a "
                              "pattern option uses all paths, and takes longer.");
    source->remark = text->len > 0 ? arena_text(&source->arena, g_strchomp(text->str)) : NULL;
}

bool heap_source_build(struct trace *trace, const struct source_options *options,
                       struct stack_source **result, GError **error)
{
    g_autoptr(stack_source) source = stack_source_new(UNIT_BYTES);
    path_forest paths;
    g_autofree struct amount *own =
        trace_paths(options->heap, options->tree, trace->watch, &source->table, &paths, error);
    if (own)
        heap_paths_to_samples(&paths, own, options->keeps_all_paths, source);
    vector_deinit(&paths);
    if (!own)
        return false;
    add_remark(source);
    source->clock = "heap";
    source->is_timeless = true;
    source->count_title = "Objects";
    *result = g_steal_pointer(&source);
    return true;
}

bool retained_source_build(struct trace *trace, const struct source_options *options,
                           struct stack_source **result, GError **error)
{
    if (!heap_source_build(trace, options, result, error))
        return false;
    struct stack_source *source = *result;
    const char *caveat = dominator_tree_caveat(options->heap);
    source->clock = "retained";
    if (caveat)
        source->remark =
            source->remark ? arena_printf(&source->arena, "%s %s", caveat, source->remark) : caveat;
    return true;
}
