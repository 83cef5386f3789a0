// Makes the call tree of a split profile, by putting each own stack under its thread's root.
#pragma once

#include "analysis/stacks/profile.h"

// No label may be on both sides. Moves the groups to the new paths.
void join_paths(struct stack_profile *profile);
