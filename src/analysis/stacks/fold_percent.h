// Fold%: prunes the nodes of the call tree that are small both there and by name.
#pragma once

#include "analysis/stacks/profile.h"

// Moves the groups of a joined profile to the nodes that remain.
void fold_small_paths(struct stack_profile *profile, double percent);
