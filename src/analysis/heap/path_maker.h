// Makes the paths of a heap's objects as stacks, few and short however long its lists are.
//
// A run of frames that comes twice in a row is kept once, so A;B;A;B is A;B. That changes neither
// which frames a path has, nor which follows which, nor the order of their last appearances.
//
// A path that comes back to its frames too often in other ways may lose their order from there on.
// It then has the frame UNORDERED, the frames that it still lacked, and last the object's own.
#pragma once

#include "model/stack_table.h"

// It has no letters, so that no pattern for a type matches it.
#define UNORDERED "[…]"

#define KEEP_ORDER UINT32_MAX

struct path_maker {
    struct stack_table *table;
    uint32_t most_returns; // to an earlier frame, before a path loses its order; or KEEP_ORDER
    bool has_lost_order;

    struct id_map known;
    VECTOR(struct path_facts) facts; // by stack
};

void path_maker_deinit(struct path_maker *maker);

stack_id path_maker_work_out(struct path_maker *maker, stack_id holder, frame_id frame);

// The path of an object with this frame, whose holder has that path or NO_ID.
static inline stack_id path_maker_extend(struct path_maker *maker, stack_id holder, frame_id frame)
{
    stack_id *path = id_map_place(&maker->known, id_pair(holder, frame));
    if (*path == NO_ID)
        *path = path_maker_work_out(maker, holder, frame);
    return *path;
}
