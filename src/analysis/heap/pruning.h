// Leaves out the smallest or the deepest paths of a heap that has too many to read or to sum
// quickly. Every path that stays has its exact figures, and so has every name.
#pragma once

#include "analysis/stacks/profile.h"

// Stands for what was left out below a path.
#define PRUNED "[smaller and deeper paths]"

// `paths` is as path_maker.h gives it, and `own` is by path. Gives the source, whose table has the
// frames, its stacks and samples; and its `name_totals` if any path is left out.
void heap_paths_to_samples(const path_forest *paths, const struct amount *own, bool keeps_all,
                           struct stack_source *source);
