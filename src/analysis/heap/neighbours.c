#include "analysis/heap/neighbours.h"

#include "base/bit_set.h"

#define NO_NEIGHBOUR (NO_ID - 1)

enum {
    NODES_BETWEEN_CHECKS = 1 << 16
};

struct search {
    const struct heap_graph *graph;
    const struct heap_tree *tree;
    const struct heap_charges *charges;
    type_name_id focus;
    enum neighbour_side side;
    struct watch *watch;
    struct heap_neighbour *by_name;
    uint64_t *is_focus; // a bit set of nodes
};

static type_name_id not_reachable_name(const struct heap_charges *charges)
{
    return charges->distinct.items[charges->not_reachable].name;
}

// The top has no holder, so it is its own.
static type_name_id name_above(const struct search *search, heap_node_id node)
{
    heap_node_id parent = node == search->graph->top ? node : search->tree->parents[node];
    return parent != NO_ID ? heap_charge_of(search->charges, parent)->name
                           : not_reachable_name(search->charges);
}

static uint32_t holder_step(void *context, type_name_id above, heap_node_id node)
{
    const struct search *search = context;
    if (!bit_set_has(search->is_focus, node))
        return above;
    type_name_id holder = name_above(search, node);
    return holder == search->focus && above != NO_NEIGHBOUR ? above : holder;
}

static uint32_t held_step(void *context, type_name_id above, heap_node_id node)
{
    const struct search *search = context;
    if (bit_set_has(search->is_focus, node))
        return search->focus;
    return above == search->focus ? heap_charge_of(search->charges, node)->name : above;
}

static bool share_amounts(struct search *search, GError **error)
{
    bool holds_unreached = search->focus == not_reachable_name(search->charges);
    struct tree_descent descent = {search->side == REFS_TO ? held_step : holder_step, search,
                                   NO_NEIGHBOUR, holds_unreached ? search->focus : NO_NEIGHBOUR};
    g_autofree type_name_id *names =
        heap_tree_descend(search->graph, search->tree, &descent, search->watch, error);
    if (!names)
        return false;
    for (heap_node_id node = 0; node < heap_node_count(search->graph); node++) {
        if (names[node] == NO_NEIGHBOUR || !heap_charge_of(search->charges, node)->is_kept)
            continue;
        struct heap_neighbour *neighbour = &search->by_name[names[node]];
        amount_add(&neighbour->amount, heap_node_amount(search->graph, node), 1);
        neighbour->is_primary = names[node] != search->focus;
    }
    return true;
}

static uint32_t depth_step(void *context G_GNUC_UNUSED, uint32_t above,
                           heap_node_id node G_GNUC_UNUSED)
{
    return above + 1;
}

// `is_counted` is a bit set of the nodes whose primary reference has been met.
static void count_reference(struct search *search, heap_node_id from, heap_node_id to,
                            const uint32_t *depths, uint64_t *is_counted)
{
    if (heap_charge_of(search->charges, from)->is_excluded ||
        !heap_charge_of(search->charges, to)->is_kept)
        return;
    heap_node_id other = search->side == REFS_TO ? to : from;
    struct heap_neighbour *neighbour =
        &search->by_name[heap_charge_of(search->charges, other)->name];
    neighbour->references++;
    neighbour->primary_references +=
        search->tree->parents[to] == from && bit_set_add(is_counted, to);
    neighbour->least_depth = MIN(neighbour->least_depth, depths[other]);
}

static bool count_references(struct search *search, GError **error)
{
    const struct heap_graph *graph = search->graph;
    // The top has depth 1, as in the tree of paths.
    struct tree_descent descent = {depth_step, .not_reachable = 1};
    g_autofree uint32_t *depths =
        heap_tree_descend(graph, search->tree, &descent, search->watch, error);
    if (!depths)
        return false;
    g_autofree uint64_t *is_counted = bit_set_new(heap_node_count(graph));
    bool starts_in_focus = search->side == REFS_TO;
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        if (node % NODES_BETWEEN_CHECKS == 0 && !watch_check(search->watch, error))
            return false;
        if (bit_set_has(search->is_focus, node) != starts_in_focus)
            continue;
        for (uint32_t edge = heap_edges_start(graph, node); edge < heap_edges_end(graph, node);
             edge++) {
            if (bit_set_has(search->is_focus, graph->edges.items[edge]) != starts_in_focus)
                count_reference(search, node, graph->edges.items[edge], depths, is_counted);
        }
    }
    return true;
}

bool heap_neighbours_find(const struct heap_graph *graph, const struct heap_tree *tree,
                          const struct heap_charges *charges, type_name_id focus,
                          enum neighbour_side side, struct watch *watch,
                          struct heap_neighbour *by_name, GError **error)
{
    for (type_name_id name = 0; name < type_names_count(&charges->census->names); name++)
        by_name[name] = (struct heap_neighbour){.least_depth = NO_ID};
    g_autofree uint64_t *is_focus = bit_set_new(heap_node_count(graph));
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        if (heap_charge_of(charges, node)->name == focus)
            bit_set_add(is_focus, node);
    }
    struct search search = {graph, tree, charges, focus, side, watch, by_name, is_focus};
    return share_amounts(&search, error) && count_references(&search, error);
}
