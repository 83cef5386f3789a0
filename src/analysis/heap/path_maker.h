// Makes the distinct paths of a heap's objects, as a forest whose labels are frames.
//
// A frame that follows itself is kept once, and a run of several that comes three times in a row is
// kept twice: A;B;A;B;A;B is A;B;A;B. So a linked list is short even if its types alternate.
// Keeping two leaves every frame its caller and its callee, whatever patterns do. A zeroed maker is
// empty.
#pragma once

#include "analysis/stacks/profile.h"

// Most paths are extended in only one way, which then needs no hashing.
struct first_step {
    frame_id frame; // NO_ID until there is one
    path_id path;
};

struct path_maker {
    path_forest paths;
    VECTOR(struct first_step) first_steps; // by path
    struct id_map other_steps;
};

// Frees all but `paths`.
void path_maker_finish(struct path_maker *maker);

// The path of an object with this frame, whose holder has that path or NO_ID.
path_id path_maker_extend(struct path_maker *maker, path_id holder, frame_id frame);
