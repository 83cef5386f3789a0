// The samples that pass a filter, summed by stack, with their stacks grouped, folded and merged.
// Every view is computed from a profile, which is immutable.
//
// A profile is "split" while it can be: a thread's root and a sample's own stack are then separate
// paths, so that a stack seen on many threads is held once. A "joined" profile is the call tree
// itself, with one node for each distinct whole path.
#pragma once

#include "analysis/stacks/name_rules.h"
#include "analysis/stacks/sample_index.h"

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

// The samples of a site.
struct sample_group {
    const struct totals *totals;
    site_id site;
    path_id path;
    path_id root; // what stands in for PATH_JUNCTION above `path`, or NO_ID

    bool is_folded; // the samples came to the end of `path` by folding
    bool is_broken, is_unnamed;
};

struct stack_profile {
    const struct stack_source *source;
    const struct sample_index *index;
    const struct name_rules *rules;

    bool is_joined;
    path_forest paths;
    VECTOR(struct sample_group) groups;
    uint8_t *label_sides; // by label: enum label_side, or'ed

    struct totals totals;
    double broken_percent, unnamed_percent; // NAN when nothing weighs anything
};

enum label_side {
    SIDE_ROOT = 1, // under PATH_ROOT
    SIDE_OWN = 2,  // under PATH_JUNCTION
};

typedef struct stack_profile stack_profile;

struct profile_plan {
    const struct sample_index *index; // must outlive the profile
    const struct name_rules *rules;   // likewise
    const bool *threads, *sites;      // flags for those to keep, or NULL for all
    double fold_percent;
    bool is_joined; // it may be joined in any case
};

struct stack_profile *stack_profile_new(const struct profile_plan *plan);
void stack_profile_free(struct stack_profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stack_profile, stack_profile_free)

size_t stack_profile_size(const struct stack_profile *profile);

// The index's range, with its open ends closed at those of the trace.
struct time_range stack_profile_range(const struct stack_profile *profile);

// For each site, whether the profile has its samples. The caller frees it.
bool *stack_profile_sites(const struct stack_profile *profile);

// The metric of each of the source's classes. The caller frees it.
double *stack_profile_metric_by_class(const struct stack_profile *profile);

// For each path, whether it or a node above it has one of these labels. The caller frees it.
bool *stack_profile_paths_through(const struct stack_profile *profile, const bool *labels);

// The metric of the samples whose stack has any of these labels.
double stack_profile_metric_through(const struct stack_profile *profile, const bool *labels);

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
