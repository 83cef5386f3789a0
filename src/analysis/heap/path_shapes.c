#include "analysis/heap/path_shapes.h"

#include "base/large_array.h"

enum {
    PLAIN_STEPS = 24,
    RECURRING_RUNS = 4,
    MOST_SHAPE_DEPTH = 64,
};

struct name_use {
    uint32_t runs;
    size_t last; // index in the path
    size_t step; // 1 more than the index of its latest step
};

step_list path_fold(const node_list *path, const struct heap_graph *graph,
                    const struct type_names *names)
{
    g_autofree struct name_use *uses = g_new0(struct name_use, type_names_count(names));
    size_t runs = 0;
    for (size_t i = 0; i < path->count; i++) {
        struct name_use *use = &uses[type_name_of_node(names, graph, path->items[i])];
        bool starts_run = use->runs == 0 || use->last + 1 < i;
        use->runs += starts_run;
        runs += starts_run;
        use->last = i;
    }
    step_list steps = {0};
    size_t stretch_end = 0, stretch_step = 0;
    for (size_t i = 0; i < path->count; i++) {
        type_name_id name = type_name_of_node(names, graph, path->items[i]);
        struct name_use *use = &uses[name];
        if (i >= stretch_end)
            stretch_step = steps.count;
        if (runs > PLAIN_STEPS && use->runs >= RECURRING_RUNS)
            stretch_end = MAX(stretch_end, use->last + 1);
        bool is_mixed = i < stretch_end;
        if (use->step == 0 || (use->step < steps.count && use->step <= stretch_step)) {
            vector_push(&steps, (struct path_step){name, path->items[i], 0, is_mixed});
            use->step = steps.count;
        }
        steps.items[use->step - 1].repeats++;
    }
    return steps;
}

// A path of names without its loops. Shape 0 is the empty one.
struct shape {
    uint32_t parent;
    type_name_id name;
    uint32_t depth;
    struct path_group group; // of the chosen objects that have it
};

struct shapes {
    VECTOR(struct shape) all;
    struct id_map extended; // a shape and a name, to the shape that they lead to
};

// The shape that a step to this name comes back to, because the path has made that step before.
static uint32_t loop_start(const struct shapes *shapes, uint32_t from, type_name_id name)
{
    const struct shape *all = shapes->all.items;
    if (all[from].name == name)
        return from;
    for (uint32_t at = from; at != 0; at = all[at].parent) {
        if (all[at].name == name && all[all[at].parent].name == all[from].name)
            return at;
    }
    return NO_ID;
}

static uint32_t shape_extend(struct shapes *shapes, uint32_t from, type_name_id name)
{
    if (shapes->all.items[from].depth == MOST_SHAPE_DEPTH)
        from = shapes->all.items[from].parent;
    uint32_t *shape = id_map_place(&shapes->extended, id_pair(from, name));
    if (*shape == NO_ID)
        *shape = loop_start(shapes, from, name);
    if (*shape == NO_ID) {
        uint32_t depth = shapes->all.items[from].depth + 1;
        *shape = (uint32_t)shapes->all.count;
        vector_push(&shapes->all, (struct shape){from, name, depth});
    }
    return *shape;
}

// The chosen nodes that a root holds, and the nodes on their paths. Adds up the other chosen ones.
static uint64_t *nodes_on_paths(const struct shortest_paths *paths, const struct heap_graph *graph,
                                const struct type_names *names, const bool *is_chosen,
                                struct amount *unreached)
{
    uint64_t *wanted = bit_set_new(heap_node_count(graph));
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        if (!is_chosen[type_name_of_node(names, graph, node)])
            continue;
        if (paths->steps[node] == NO_ID)
            amount_add(unreached, heap_node_amount(graph, node), 1);
        else
            bit_set_add(wanted, node);
    }
    for (uint32_t i = paths->count; i-- > 0;) {
        if (bit_set_has(wanted, paths->order[i]))
            bit_set_add(wanted, paths->steps[paths->order[i]]);
    }
    return wanted;
}

struct way {
    uint32_t shape, length;
};

group_list paths_merge(const struct shortest_paths *paths, const struct heap_graph *graph,
                       const struct type_names *names, const bool *is_chosen)
{
    struct path_group unreached = {.farthest = NO_ID};
    g_autofree uint64_t *wanted = nodes_on_paths(paths, graph, names, is_chosen, &unreached.amount);
    g_autofree struct way *ways = large_array_new(struct way, heap_node_count(graph));
    struct shapes shapes = {0};
    vector_push(&shapes.all, (struct shape){.name = NO_ID});
    for (uint32_t i = 0; i < paths->count; i++) {
        heap_node_id node = paths->order[i];
        if (!bit_set_has(wanted, node))
            continue;
        type_name_id name = type_name_of_node(names, graph, node);
        struct way before = ways[paths->steps[node]]; // a root's is still empty
        bool is_root = paths->steps[node] == node;
        struct way way = {shape_extend(&shapes, before.shape, name), before.length + !is_root};
        ways[node] = way;
        struct amount amount = heap_node_amount(graph, node);
        if (!is_chosen[name] || (is_root && amount.count == 0))
            continue;
        struct path_group *group = &shapes.all.items[way.shape].group;
        amount_add(&group->amount, amount, 1);
        if (way.length > group->length || is_root)
            *group = (struct path_group){group->amount, node, way.length};
    }
    group_list groups = {0};
    for (size_t i = 0; i < shapes.all.count; i++) {
        if (shapes.all.items[i].group.length > 0 || shapes.all.items[i].group.amount.count > 0)
            vector_push(&groups, shapes.all.items[i].group);
    }
    if (unreached.amount.count > 0)
        vector_push(&groups, unreached);
    vector_deinit(&shapes.all);
    id_map_deinit(&shapes.extended);
    return groups;
}
