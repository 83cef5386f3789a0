#include "analysis/stacks/ledger.h"

void ledger_deinit(struct ledger *ledger)
{
    vector_deinit(&ledger->own_nodes);
    vector_deinit(&ledger->entries);
    g_free(ledger->links);
}

void ledger_seal(struct ledger *ledger, const path_forest *nodes, size_t row_count)
{
    struct ledger_links *links = g_new(struct ledger_links, nodes->count);
    ledger->nodes = nodes->items;
    ledger->node_count = nodes->count;
    ledger->links = links;
    ledger->row_count = row_count;
    ledger->first_top = NO_ID;
    for (uint32_t node = 0; node < nodes->count; node++) {
        uint32_t parent = nodes->items[node].parent;
        uint32_t *first = parent == NO_ID ? &ledger->first_top : &links[parent].first_child;
        links[node] = (struct ledger_links){NO_ID, *first};
        *first = node;
    }
}

void ledger_init_by_name(struct ledger *ledger, const struct stack_profile *profile)
{
    vector_reserve(&ledger->entries, ENTRIES_PER_GROUP * profile->groups.count);
    for (size_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        ledger_enter(ledger, group->path, i, 1);
        if (group->root != NO_ID)
            ledger_enter(ledger, group->root, i, 1);
    }
    ledger->counts_once = true;
    ledger_seal(ledger, &profile->paths, profile->rules->labels.count);
}

struct ledger_walk ledger_walk_start(const struct ledger *ledger)
{
    struct ledger_walk walk = {.ledger = ledger};
    if (ledger->counts_once)
        walk.outermost = g_new0(uint32_t, ledger->row_count);
    ledger_walk_visit(&walk, ledger->first_top, false);
    return walk;
}

static struct totals *new_totals(size_t count)
{
    struct totals *totals = g_new(struct totals, count);
    for (size_t i = 0; i < count; i++)
        totals[i] = NO_TOTALS;
    return totals;
}

struct totals *ledger_sum(const struct ledger *ledger, const struct stack_profile *profile)
{
    g_autofree struct totals *nodes = new_totals(ledger->node_count);
    for (size_t i = 0; i < ledger->entries.count; i++) {
        struct ledger_entry entry = ledger->entries.items[i];
        totals_add(&nodes[entry.node], profile->groups.items[entry.group].totals,
                   1.0 / entry.divisor);
    }
    struct totals *rows = new_totals(ledger->row_count);
    for (struct ledger_walk walk = ledger_walk_start(ledger); walk.node != NO_ID;
         ledger_walk_next(&walk)) {
        uint32_t parent = ledger->nodes[walk.node].parent;
        if (walk.is_leaving && walk.row != NO_ID)
            totals_add(&rows[walk.row], &nodes[walk.node], 1);
        if (walk.is_leaving && parent != NO_ID)
            totals_add(&nodes[parent], &nodes[walk.node], 1);
    }
    return rows;
}
