// The samples that pass a filter, summed by stack, with their stacks grouped, folded and merged.
// Every view is computed from a profile.
//
// A profile is "split" while it can be: a thread's root and a sample's own stack are then separate
// paths, so that a stack seen on many threads is held once. A "joined" profile is the call tree
// itself, with one node for each distinct whole path.
#pragma once

#include "analysis/stacks/name_rules.h"

typedef uint32_t path_id;

enum {
    PATH_ROOT = 0,
    PATH_JUNCTION = 1, // the parent of own stacks in a split profile; it has no label
};

// A parent's id is below its children's. No sample need pass through a node.
struct path_node {
    path_id parent; // NO_ID for PATH_ROOT and PATH_JUNCTION
    label_id label;
};

typedef VECTOR(struct path_node) path_forest;

struct amount {
    double metric, count;
};

struct totals {
    struct amount amount;
    double first_ns, last_ns;
};

#define NO_TOTALS ((struct totals){.first_ns = INFINITY, .last_ns = -INFINITY})

static inline bool totals_are_empty(const struct totals *totals)
{
    return totals->first_ns > totals->last_ns;
}

static inline void amount_add(struct amount *sum, struct amount part, double weight)
{
    sum->metric += part.metric * weight;
    sum->count += part.count * weight;
}

static inline void totals_add(struct totals *sum, const struct totals *part, double weight)
{
    amount_add(&sum->amount, part->amount, weight);
    sum->first_ns = MIN(sum->first_ns, part->first_ns);
    sum->last_ns = MAX(sum->last_ns, part->last_ns);
}

// The samples that share a thread and a stack.
struct sample_group {
    struct totals totals;
    path_id path;
    path_id root; // what stands in for PATH_JUNCTION above `path`, or NO_ID

    bool is_folded; // the samples came to the end of `path` by folding
    bool is_broken, is_unnamed;
};

struct stack_profile {
    const struct stack_source *source;
    const struct stack_filter *filter;
    struct name_rules rules;

    bool is_joined;
    path_forest paths;
    VECTOR(struct sample_group) groups;
    uint32_t *group_of_sample; // NO_ID for one that the filter leaves out
    uint8_t *label_sides;      // by label: enum label_side, or'ed

    struct totals totals;
    double broken_percent, unnamed_percent; // NAN when nothing weighs anything
};

enum label_side {
    SIDE_ROOT = 1, // under PATH_ROOT
    SIDE_OWN = 2,  // under PATH_JUNCTION
};

typedef struct stack_profile stack_profile;

// The source and the filter must outlive the profile.
bool stack_profile_new(const struct stack_source *source, const struct stack_filter *filter,
                       struct stack_profile **profile, GError **error);
void stack_profile_free(struct stack_profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stack_profile, stack_profile_free)

// Joins a split profile. Labels keep their ids; paths and groups do not.
void stack_profile_join(struct stack_profile *profile);

// The filter's range, with its open ends closed at those of the trace.
struct time_range stack_profile_range(const struct stack_profile *profile);

// The child of `parent` with this label, added if `children` does not know it yet.
static inline path_id path_forest_child(path_forest *forest, struct id_map *children,
                                        path_id parent, label_id label)
{
    path_id *child = id_map_place(children, id_pair(parent, label));
    if (*child == NO_ID) {
        *child = (path_id)forest->count;
        vector_push(forest, (struct path_node){parent, label});
    }
    return *child;
}
