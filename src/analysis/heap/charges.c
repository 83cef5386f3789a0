#include "analysis/heap/charges.h"

struct charger {
    const struct heap_graph *graph;
    struct heap_charges *charges;
    struct name_rules *rules;
    struct intern_table known;
    struct id_map by_holder_and_type;
};

static uint32_t intern_charge(struct charger *charger, struct heap_charge charge)
{
    uint32_t key[] = {charge.name, charge.identity, charge.includes, charge.is_excluded};
    uint32_t id = intern_bytes(&charger->known, (struct bytes){(const uint8_t *)key, sizeof key});
    charge.is_kept = !charge.is_excluded && charge.includes == charger->rules->include_sets.full;
    if (id == charger->charges->distinct.count)
        vector_push(&charger->charges->distinct, charge);
    return id;
}

// The charge of what has this frame and this name of its own, below a charge or NO_ID.
static uint32_t enter_frame(struct charger *charger, uint32_t above, name_id frame,
                            type_name_id own_name)
{
    struct name_rules *rules = charger->rules;
    const struct name_rule *rule = &rules->by_name[frame];
    struct heap_charge charge = above == NO_ID ? (struct heap_charge){.identity = NO_ID}
                                               : charger->charges->distinct.items[above];
    charge.is_excluded |= rule->is_excluded;
    if (rule->is_folded && above != NO_ID)
        return intern_charge(charger, charge);
    uint32_t identity = rule->group != NO_ID ? rule->group : (uint32_t)rules->labels.count + frame;
    if (identity != charge.identity)
        charge.includes = include_set_union(&rules->include_sets, charge.includes, rule->includes);
    if (!rule->is_grouped)
        charge.name = own_name;
    else if (identity != charge.identity)
        charge.name =
            heap_census_add_name(charger->charges->census, rules->labels.items[rule->label].text);
    charge.identity = identity;
    return intern_charge(charger, charge);
}

static uint32_t charge_step(void *context, uint32_t above, heap_node_id node)
{
    struct charger *charger = context;
    const struct heap_census *census = charger->charges->census;
    heap_type_id type = charger->graph->node_types.items[node];
    uint32_t *charge = id_map_place(&charger->by_holder_and_type, id_pair(above, type));
    if (*charge == NO_ID)
        *charge =
            enter_frame(charger, above, census->frame_by_type[type], census->names.by_type[type]);
    return *charge;
}

static void count_kept(struct heap_charges *charges, const struct heap_graph *graph)
{
    struct heap_census *census = charges->census;
    census->by_name = g_new0(struct amount, type_names_count(&census->names));
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        const struct heap_charge *charge = heap_charge_of(charges, node);
        amount_add(&census->by_name[charge->name], heap_node_amount(graph, node), charge->is_kept);
    }
    heap_census_total(census);
}

bool heap_charges_new(const struct heap_graph *graph, const struct heap_tree *tree,
                      const struct stack_filter *filter, struct watch *watch,
                      struct heap_charges **result, GError **error)
{
    g_autoptr(heap_charges) charges = g_new0(struct heap_charges, 1);
    struct heap_census *census = charges->census = heap_census_of_names(graph, false);
    type_name_id not_reachable = heap_census_add_name(census, NOT_REACHABLE);
    g_autoptr(name_rules) rules = NULL;
    if (!name_rules_new(&census->frames, filter, watch, &rules, error))
        return false;
    struct charger charger = {graph, charges, rules};
    charges->not_reachable =
        enter_frame(&charger, NO_ID, census->frame_by_name.items[not_reachable], not_reachable);
    struct tree_descent descent = {charge_step, &charger, NO_ID, charges->not_reachable};
    charges->by_node = heap_tree_descend(graph, tree, &descent, watch, error);
    intern_table_deinit(&charger.known);
    id_map_deinit(&charger.by_holder_and_type);
    if (!charges->by_node)
        return false;
    count_kept(charges, graph);
    *result = g_steal_pointer(&charges);
    return true;
}

void heap_charges_free(struct heap_charges *charges)
{
    if (!charges)
        return;
    heap_census_free(charges->census);
    vector_deinit(&charges->distinct);
    g_free(charges->by_node);
    g_free(charges);
}

size_t heap_charges_size(const struct heap_charges *charges, const struct heap_graph *graph)
{
    return heap_census_size(charges->census) + heap_node_count(graph) * sizeof *charges->by_node +
           charges->distinct.count * sizeof *charges->distinct.items;
}
