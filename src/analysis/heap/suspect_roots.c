#include "analysis/heap/suspect_roots.h"

#include "base/large_array.h"

#include <string.h>

enum {
    MEMBERS_PER_CONTAINER = 10, // at least
    NEAR_STEPS = 4,
};

void suspect_tracer_deinit(struct suspect_tracer *tracer)
{
    shortest_paths_deinit(&tracer->from_roots);
    holder_index_free(tracer->index);
}

// The last node on the paths to more than half of the bytes, or else the root with most of them.
static heap_node_id busiest_node(const struct suspect_tracer *tracer, const struct suspect *suspect)
{
    const struct shortest_paths *paths = &tracer->from_roots;
    g_autofree double *bytes = large_array_new(double, tracer->tree->count);
    for (size_t i = 0; i < suspect->members.count; i++) {
        heap_node_id member = suspect->members.items[i];
        bytes[member] = dominator_tree_retained(tracer->tree, member);
    }
    heap_node_id root = NO_ID;
    for (uint32_t i = paths->count; i-- > 0;) {
        heap_node_id node = paths->order[i];
        if (bytes[node] > suspect->retained / 2)
            return node;
        if (paths->steps[node] != node)
            bytes[paths->steps[node]] += bytes[node];
        else if (root == NO_ID || bytes[node] >= bytes[root])
            root = node;
    }
    return root;
}

// Ends before the first of them.
static node_list path_to_members(const struct suspect_tracer *tracer, const struct suspect *suspect)
{
    node_list path = shortest_path_out(&tracer->from_roots, busiest_node(tracer, suspect));
    type_name_id name = type_name_of_node(tracer->names, tracer->graph, suspect->members.items[0]);
    for (size_t i = 1; i < path.count; i++) {
        if (type_name_of_node(tracer->names, tracer->graph, path.items[i]) == name)
            path.count = i;
    }
    return path;
}

static const char *name_of(const struct suspect_tracer *tracer, heap_node_id node)
{
    return type_names_node_text(tracer->names, tracer->graph, node);
}

// As "Map+Tables<K>" or "Map.Tables<K>" is of "Map<K>". The runtime's events call a nested generic
// type just "Tables<K>", so one of the same module that lacks the other's namespace counts too.
static bool is_nested_in(const char *inner, const char *outer)
{
    size_t length = strcspn(outer, "<");
    if (strncmp(inner, outer, length) == 0)
        return inner[length] == '.' || strchr(inner + length, '+');
    size_t module = (size_t)(type_name_without_module(outer) - outer);
    return strncmp(inner, outer, module) == 0 &&
           inner[module + strcspn(inner + module, ".<")] == '<' &&
           outer[module + strcspn(outer + module, ".<")] == '.';
}

static bool is_plain_object(const struct suspect_tracer *tracer, heap_node_id node)
{
    return !bit_set_has(tracer->holds->root_set, node) &&
           !bit_set_has(tracer->holds->statics_arrays, node);
}

static heap_node_id container_of(const struct suspect_tracer *tracer, const node_list *path,
                                 bool is_chain)
{
    size_t at = path->count - 1;
    if (!is_plain_object(tracer, path->items[at]))
        return NO_ID;
    if ((is_chain || heap_node_is_array(tracer->graph, tracer->names, path->items[at])) &&
        is_plain_object(tracer, path->items[at - 1]))
        at--;
    while (is_nested_in(name_of(tracer, path->items[at]), name_of(tracer, path->items[at - 1])) &&
           is_plain_object(tracer, path->items[at - 1]))
        at--;
    return path->items[at];
}

// Members that are linked to one another are all reached through whatever refers to one of them.
// That is not their container if very many have its like, as each timer has a TimerHolder.
static bool is_one_members_own(const struct suspect_tracer *tracer, const struct suspect *suspect,
                               heap_node_id node)
{
    const struct heap_graph *graph = tracer->graph;
    type_name_id name = type_name_of_node(tracer->names, graph, node);
    g_autofree uint64_t *members = bit_set_new(heap_node_count(graph));
    for (size_t i = 0; i < suspect->members.count; i++)
        bit_set_add(members, suspect->members.items[i]);
    size_t alike = 0;
    for (heap_node_id other = 0; other < heap_node_count(graph); other++) {
        if (other == node || type_name_of_node(tracer->names, graph, other) != name)
            continue;
        bool has_member = false;
        HEAP_EACH_EDGE (edge, graph, other)
            has_member |= bit_set_has(members, graph->edges.items[edge]);
        alike += has_member;
    }
    return alike > 1 && alike * MEMBERS_PER_CONTAINER > suspect->members.count;
}

static size_t index_in(const node_list *path, heap_node_id node)
{
    size_t at = 0;
    while (at < path->count && path->items[at] != node)
        at++;
    return at;
}

static heap_node_id keeper_of(const struct suspect_tracer *tracer, const node_list *path,
                              heap_node_id container)
{
    const struct dominator_tree *tree = tracer->tree;
    if (container == NO_ID || !type_name_is_of_the_framework(name_of(tracer, container)))
        return NO_ID;
    for (size_t at = index_in(path, container); at-- > 0;) {
        heap_node_id node = path->items[at];
        heap_place place = tree->places[node];
        bool retains =
            place < tree->places[container] && tree->places[container] < tree->ends[place];
        if (retains && is_plain_object(tracer, node) &&
            !type_name_is_of_the_framework(name_of(tracer, node)) &&
            !g_str_has_prefix(name_of(tracer, node), "Microsoft."))
            return node;
    }
    return NO_ID;
}

static void count_roots(struct suspect_tracer *tracer, const node_list *targets,
                        struct suspect_roots *found)
{
    if (!tracer->index)
        tracer->index = holder_index_new(tracer->graph, tracer->holds);
    node_list roots = {0};
    struct shortest_paths back =
        shortest_paths_to(targets, tracer->graph, tracer->holds, tracer->index, &roots);
    found->count = (uint32_t)roots.count;
    for (size_t i = roots.count; i-- > 0;) {
        heap_node_id root = roots.items[i];
        *(root == found->chief.root ? &found->chief : &found->other) =
            (struct root_hold){root, back.steps[root]};
    }
    shortest_paths_deinit(&back);
    vector_deinit(&roots);
}

struct suspect_roots suspect_trace(struct suspect_tracer *tracer, const struct suspect *suspect)
{
    if (!suspect_is_held(suspect))
        return (struct suspect_roots){.container = NO_ID, .keeper = NO_ID};
    if (!tracer->from_roots.steps)
        tracer->from_roots = shortest_paths_from_roots(tracer->graph, tracer->holds, true);
    bool is_one = suspect->node != NO_ID;
    struct suspect_roots found = {is_one ? shortest_path_out(&tracer->from_roots, suspect->node)
                                         : path_to_members(tracer, suspect),
                                  1};
    found.chief = (struct root_hold){found.path.items[0], NO_ID};
    heap_node_id holder = suspect->holder;
    if (holder != found.chief.root)
        count_roots(tracer, is_one ? &(node_list){&holder, 1} : &suspect->members, &found);
    if (found.path.count > 1)
        found.chief.object = found.path.items[1];
    found.container = container_of(tracer, &found.path, suspect->is_chain);
    if (!is_one && found.container != NO_ID && is_one_members_own(tracer, suspect, found.container))
        found.container = NO_ID;
    if (is_one && found.container == suspect->node &&
        heap_edges_start(tracer->graph, suspect->node) ==
            heap_edges_end(tracer->graph, suspect->node))
        found.container = NO_ID;
    found.keeper = keeper_of(tracer, &found.path, found.container);
    found.is_remote = is_one && found.count > 1 && index_in(&found.path, holder) > NEAR_STEPS;
    return found;
}
