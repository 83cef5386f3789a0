#include "analysis/heap/census.h"

#include "analysis/heap/type_frames.h"

struct heap_census *heap_census_of_names(const struct heap_graph *graph, bool has_buckets)
{
    struct heap_census *census = g_new0(struct heap_census, 1);
    type_names_init(&census->names, graph, has_buckets);
    census->frame_by_type = g_new(name_id, graph->types.count);
    vector_extend_to(&census->frame_by_name, type_names_count(&census->names));
    for (heap_type_id type = 0; type < graph->types.count; type++)
        census->frame_by_name.items[census->names.by_type[type]] = census->frame_by_type[type] =
            heap_type_frame_name(&graph->types.items[type], &census->frames);
    return census;
}

type_name_id heap_census_add_name(struct heap_census *census, const char *text)
{
    type_name_id name = intern_text(&census->names.texts, text);
    if (name == census->frame_by_name.count)
        vector_push(&census->frame_by_name,
                    stack_table_plain_name(&census->frames, text, FRAME_LABEL));
    return name;
}

void heap_census_total(struct heap_census *census)
{
    for (type_name_id name = 0; name < type_names_count(&census->names); name++)
        amount_add(&census->whole, census->by_name[name], 1);
}

struct heap_census *heap_census_new(const struct heap_graph *graph, bool has_buckets)
{
    struct heap_census *census = heap_census_of_names(graph, has_buckets);
    census->by_name = g_new0(struct amount, type_names_count(&census->names));
    g_autofree struct type_tally *tallies = g_new0(struct type_tally, graph->types.count);
    for (heap_node_id node = 0; node < heap_node_count(graph); node++)
        type_tally_add(&tallies[graph->node_types.items[node]], heap_node_size(graph, node));
    for (heap_type_id type = 0; type < graph->types.count; type++)
        amount_add(&census->by_name[census->names.by_type[type]],
                   type_tally_amount(tallies[type], &graph->types.items[type]), 1);
    heap_census_total(census);
    return census;
}

void heap_census_free(struct heap_census *census)
{
    type_names_deinit(&census->names);
    g_free(census->by_name);
    stack_table_deinit(&census->frames);
    g_free(census->frame_by_type);
    vector_deinit(&census->frame_by_name);
    g_free(census);
}

size_t heap_census_size(const struct heap_census *census)
{
    return census->names.texts.arena.size_bytes + census->frames.long_names.arena.size_bytes +
           type_names_count(&census->names) * sizeof *census->by_name;
}
