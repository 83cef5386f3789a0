// Paths by the names along them: one path made short, and many merged.
#pragma once

#include "analysis/heap/census.h"
#include "analysis/heap/shortest_paths.h"

struct path_step {
    type_name_id name;
    heap_node_id node; // the first that it stands for
    uint32_t repeats;
    bool is_mixed; // its nodes lie among those of the steps beside it that are mixed too
};

typedef VECTOR(struct path_step) step_list;

// A run of one name is one step. If that leaves more than a screenful, so is each name in a stretch
// where names keep coming back. The repeats add up to the path's length. The caller deinits it.
step_list path_fold(const node_list *path, const struct heap_graph *graph,
                    const struct type_names *names);

// Objects whose paths are alike: they pass the same types, however often they go round a loop of
// them. Of a path that is long even without its loops, only the start and the last name count.
struct path_group {
    struct amount amount;
    heap_node_id farthest; // from its root; NO_ID in a group that no root holds
    uint32_t length;       // of that one's path, in references
};

typedef VECTOR(struct path_group) group_list;

// Of the objects of the chosen names. The paths are from the roots. The caller deinits it.
group_list paths_merge(const struct shortest_paths *paths, const struct heap_graph *graph,
                       const struct type_names *names, const bool *is_chosen);
