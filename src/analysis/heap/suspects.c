#include "analysis/heap/suspects.h"

#include "analysis/heap/root_kinds.h"
#include "base/large_array.h"

#include <string.h>

#define MOST 0.8       // the share from which a part stands for the whole
#define NOTABLE 0.2    // the share from which a part is worth a word of its own
#define CHAIN_STEPS 64 // within which a chain's type comes back CHAIN_LINKS times
#define CHAIN_LINKS 8

struct visit {
    heap_place place;
    heap_place holder; // NO_ID for a group of roots
};

struct finder {
    const struct heap_graph *graph;
    const struct heap_holds *holds;
    const struct dominator_tree *tree;
    const struct type_names *names;
    double held_bytes, least_bytes;
    heap_place *heaviest;    // by place: the child that retains most, or 0
    double *sibling_bytes;   // by name: what the children of the place being visited retain
    struct retention *tally; // by name, as is the next: of the suspect being described
    struct amount *own;
    VECTOR(struct visit) to_visit;
    suspect_list found;
};

static type_name_id name_at(const struct finder *finder, heap_place place)
{
    return type_name_of_node(finder->names, finder->graph, finder->tree->nodes[place]);
}

static heap_place *heaviest_children(const struct dominator_tree *tree)
{
    heap_place *heaviest = large_array_new(heap_place, tree->ends[0]);
    for (heap_place place = 0; place < tree->ends[0]; place++) {
        TREE_EACH_CHILD (child, tree, place) {
            if (heaviest[place] == 0 || tree->retained[child] > tree->retained[heaviest[place]])
                heaviest[place] = child;
        }
    }
    return heaviest;
}

// It holds others, and is no cause of that itself.
static bool is_group(const struct finder *finder, heap_place place)
{
    heap_node_id node = finder->tree->nodes[place];
    return bit_set_has(finder->holds->statics_arrays, node) ||
           (bit_set_has(finder->holds->root_set, node) &&
            heap_root_kind(finder->graph, node) != ROOT_STATIC_FIELD);
}

// Whether what it retains is spread along a list or a tree of its own type.
static bool starts_chain(const struct finder *finder, heap_place place)
{
    type_name_id name = name_at(finder, place);
    heap_place at = place, run_end = place;
    unsigned links = 0;
    for (unsigned step = 0; step < CHAIN_STEPS && (at = finder->heaviest[at]) != 0; step++) {
        if (name_at(finder, at) == name && links++ == step)
            run_end = at;
    }
    return links >= CHAIN_LINKS ||
           (!heap_node_is_array(finder->graph, finder->names, finder->tree->nodes[place]) &&
            finder->tree->retained[run_end] < MOST * finder->tree->retained[place]);
}

static void tally_clear(struct finder *finder)
{
    memset(finder->tally, 0, type_names_count(finder->names) * sizeof *finder->tally);
    memset(finder->own, 0, type_names_count(finder->names) * sizeof *finder->own);
}

static void tally_add(struct finder *finder, heap_place first, heap_place end)
{
    retention_add(finder->tally, finder->names, finder->graph, finder->tree, first, end);
    for (heap_place place = first; place < end; place++)
        amount_add(&finder->own[name_at(finder, place)],
                   heap_node_amount(finder->graph, finder->tree->nodes[place]), 1);
}

// Of the types of which several objects retain more than `least_bytes`, the innermost; or NO_ID.
// A program's own types come before the framework's.
static type_name_id innermost_owner(const struct finder *finder, double least_bytes)
{
    type_name_id best[2] = {NO_ID, NO_ID};
    for (type_name_id name = 0; name < type_names_count(finder->names); name++) {
        if (finder->own[name].count < 2 || finder->tally[name].retained <= least_bytes)
            continue;
        type_name_id *owner =
            &best[type_name_is_of_the_framework(type_names_text(finder->names, name))];
        if (*owner == NO_ID || finder->tally[name].retained < finder->tally[*owner].retained)
            *owner = name;
    }
    return best[0] != NO_ID ? best[0] : best[1];
}

static struct suspect_part part_of(const struct finder *finder, type_name_id name)
{
    return (struct suspect_part){name, name != NO_ID ? finder->own[name] : (struct amount){0}};
}

static void describe(const struct finder *finder, struct suspect *suspect)
{
    const struct amount *own = finder->own;
    type_name_id largest = 0;
    for (type_name_id name = 0; name < type_names_count(finder->names); name++)
        largest = own[name].metric > own[largest].metric ? name : largest;
    type_name_id owner = innermost_owner(finder, suspect->retained / 2);
    if (own[largest].metric <= suspect->retained / 2) {
        suspect->share = owner != NO_ID ? SHARE_MOST_RETAINED : SHARE_LARGEST;
        suspect->chief = part_of(finder, owner != NO_ID ? owner : largest);
        suspect->owner = part_of(finder, NO_ID);
        return;
    }
    // The least of the largest type's bytes that can lie below the owner.
    double below = owner == NO_ID
                       ? 0
                       : finder->tally[owner].retained - (suspect->retained - own[largest].metric);
    bool is_owned = owner != largest && below > own[largest].metric / 2 &&
                    !type_name_is_of_the_framework(type_names_text(finder->names, owner));
    suspect->share = SHARE_MOST;
    suspect->chief = part_of(finder, largest);
    suspect->owner = part_of(finder, is_owned ? owner : NO_ID);
}

static void sum_children(struct finder *finder, heap_place place)
{
    TREE_EACH_CHILD (child, finder->tree, place)
        finder->sibling_bytes[name_at(finder, child)] = 0;
    TREE_EACH_CHILD (child, finder->tree, place)
        finder->sibling_bytes[name_at(finder, child)] += finder->tree->retained[child];
}

// Whether it is large, and not just one of many of its type.
static bool stands_out(const struct finder *finder, heap_place child)
{
    double bytes = finder->tree->retained[child];
    return bytes >= finder->least_bytes &&
           bytes >= MOST * finder->sibling_bytes[name_at(finder, child)];
}

static bool leaves_group(const struct finder *finder, heap_place child)
{
    return is_group(finder, child) ||
           bit_set_has(finder->holds->root_set, finder->tree->nodes[child]) ||
           stands_out(finder, child) ||
           finder->tree->retained[child] >= NOTABLE * finder->held_bytes;
}

static void add_many(struct finder *finder, heap_place group, type_name_id name)
{
    const struct dominator_tree *tree = finder->tree;
    struct suspect suspect = {.node = NO_ID, .holder = NO_ID};
    tally_clear(finder);
    TREE_EACH_CHILD (child, tree, group) {
        if (name_at(finder, child) != name || leaves_group(finder, child))
            continue;
        vector_push(&suspect.members, tree->nodes[child]);
        suspect.retained += tree->retained[child];
        tally_add(finder, child, tree->ends[child]);
    }
    if (suspect.retained < finder->least_bytes) {
        vector_deinit(&suspect.members);
        return;
    }
    describe(finder, &suspect);
    vector_push(&finder->found, suspect);
}

static void visit_group(struct finder *finder, heap_place place)
{
    g_autofree uint64_t *seen = bit_set_new(type_names_count(finder->names));
    TREE_EACH_CHILD (child, finder->tree, place) {
        type_name_id name = name_at(finder, child);
        if (!leaves_group(finder, child)) {
            if (finder->sibling_bytes[name] >= finder->least_bytes && bit_set_add(seen, name))
                add_many(finder, place, name);
        } else if (finder->tree->retained[child] >= finder->least_bytes) {
            vector_push(&finder->to_visit,
                        (struct visit){child, is_group(finder, child) ? NO_ID : child});
        }
    }
}

// Goes on to the children that stand out. What they leave gathers here.
static void visit_holder(struct finder *finder, struct visit visit)
{
    const struct dominator_tree *tree = finder->tree;
    double whole = tree->retained[visit.place];
    struct suspect suspect = {whole, .node = tree->nodes[visit.place],
                              .holder = tree->nodes[visit.holder],
                              .holder_retained = tree->retained[visit.holder],
                              .is_chain = starts_chain(finder, visit.place)};
    size_t first = finder->to_visit.count;
    TREE_EACH_CHILD (child, tree, visit.place) {
        if (suspect.is_chain || tree->retained[child] < NOTABLE * whole ||
            !stands_out(finder, child))
            continue;
        vector_push(&finder->to_visit, (struct visit){child, visit.holder});
        suspect.retained -= tree->retained[child];
    }
    if (suspect.retained < MAX(finder->least_bytes, NOTABLE * whole))
        return;
    tally_clear(finder);
    heap_place from = visit.place;
    for (size_t i = first; i < finder->to_visit.count; i++) {
        tally_add(finder, from, finder->to_visit.items[i].place);
        from = tree->ends[finder->to_visit.items[i].place];
    }
    tally_add(finder, from, tree->ends[visit.place]);
    describe(finder, &suspect);
    vector_push(&finder->found, suspect);
}

// A holder's only suspect is the whole holder, if it is most of it.
static void widen(struct finder *finder, struct suspect *suspect)
{
    if (suspect->holder == NO_ID || suspect->retained < MOST * suspect->holder_retained)
        return;
    for (size_t i = 0; i < finder->found.count; i++) {
        if (&finder->found.items[i] != suspect && finder->found.items[i].holder == suspect->holder)
            return;
    }
    heap_place place = finder->tree->places[suspect->holder];
    suspect->retained = suspect->holder_retained;
    tally_clear(finder);
    tally_add(finder, place, finder->tree->ends[place]);
    describe(finder, suspect);
}

static void add_unheld(struct finder *finder, double heap_bytes)
{
    struct suspect suspect = {heap_bytes - finder->held_bytes, .node = NO_ID, .holder = NO_ID};
    if (suspect.retained <= NOTABLE * heap_bytes)
        return;
    tally_clear(finder);
    tally_add(finder, finder->tree->ends[0], finder->tree->count);
    describe(finder, &suspect);
    vector_push(&finder->found, suspect);
}

static int suspect_compare(const void *left, const void *right)
{
    const struct suspect *a = left, *b = right;
    return compare_values(b->retained, a->retained)
               ?: compare_values(a->node, b->node)
               ?: compare_values(a->chief.name, b->chief.name);
}

suspect_list suspects_find(const struct heap_graph *graph, const struct heap_holds *holds,
                           const struct dominator_tree *tree, const struct type_names *names,
                           double heap_bytes)
{
    g_autofree heap_place *heaviest = heaviest_children(tree);
    g_autofree double *sibling_bytes = g_new(double, type_names_count(names));
    g_autofree struct retention *tally = g_new(struct retention, type_names_count(names));
    g_autofree struct amount *own = g_new(struct amount, type_names_count(names));
    double least_bytes = MAX(tree->retained[0] * SUSPECT_LEAST_PERCENT, heap_bytes) / 100;
    struct finder finder = {graph,       holds,    tree,          names, tree->retained[0],
                            least_bytes, heaviest, sibling_bytes, tally, own};
    bool is_top_an_object = heap_node_amount(graph, graph->top).count > 0;
    if (tree->retained[0] >= least_bytes && heap_bytes > 0)
        vector_push(&finder.to_visit, (struct visit){0, is_top_an_object ? 0 : NO_ID});
    while (finder.to_visit.count > 0) {
        struct visit visit = finder.to_visit.items[--finder.to_visit.count];
        sum_children(&finder, visit.place);
        if (visit.holder == NO_ID)
            visit_group(&finder, visit.place);
        else
            visit_holder(&finder, visit);
    }
    for (size_t i = 0; i < finder.found.count; i++)
        widen(&finder, &finder.found.items[i]);
    add_unheld(&finder, heap_bytes);
    vector_sort(&finder.found, suspect_compare);
    vector_deinit(&finder.to_visit);
    return finder.found;
}

void suspects_deinit(suspect_list *suspects)
{
    for (size_t i = 0; i < suspects->count; i++)
        vector_deinit(&suspects->items[i].members);
    vector_deinit(suspects);
}
