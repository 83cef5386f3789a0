// Turns the stacks of a source into the paths of a profile, visiting each stack node once: groups,
// excludes, folds, merges recursion and tests the includes.
#pragma once

#include "analysis/stacks/profile.h"

// Where a stack has got to, from its outermost frame down to one node.
struct path_state {
    path_id path;
    uint32_t identity; // of the last frame kept; a callee with the same one merges into it
    uint32_t marks;    // flags, and above them the includes matched so far; never 0
};

struct path_finder {
    struct stack_profile *profile;
    struct id_map children; // of a joined profile's paths
    path_id *recent_paths;  // of a split one, by a hash of their parent and label
    struct include_sets include_sets;

    // A state depends on what lies above the stack. Most stacks have the same thing there.
    uint32_t usual_context;
    struct path_state *usual_states; // by stack
    struct id_map state_by_context_and_stack;
    VECTOR(struct path_state) other_states;

    VECTOR(stack_id) pending;
};

void path_finder_init(struct path_finder *finder, struct stack_profile *profile);
void path_finder_deinit(struct path_finder *finder);

// Fills in the paths and flags of the site's group. False if it is discarded.
bool path_finder_place(struct path_finder *finder, struct site site, struct sample_group *group);
