#include "analysis/heap/path_maker.h"

enum {
    LONGEST_RUN = 12
};

void path_maker_finish(struct path_maker *maker)
{
    vector_deinit(&maker->first_steps);
    id_map_deinit(&maker->other_steps);
}

// Whether the `length` frames that end each of two paths are the same.
static bool end_alike(const struct path_node *nodes, path_id later, path_id earlier, size_t length)
{
    for (; length > 0 && earlier != NO_ID && nodes[later].label == nodes[earlier].label; length--) {
        later = nodes[later].parent;
        earlier = nodes[earlier].parent;
    }
    return length == 0;
}

static path_id work_out(struct path_maker *maker, path_id holder, frame_id frame)
{
    const struct path_node *nodes = maker->paths.items;
    path_id above = holder;
    for (size_t run = 1; run <= LONGEST_RUN && above != NO_ID; run++) {
        if (nodes[above].label == frame &&
            (run == 1 || end_alike(nodes, holder, nodes[above].parent, 2 * run - 1)))
            return above;
        above = nodes[above].parent;
    }
    vector_push(&maker->paths, (struct path_node){holder, frame});
    vector_push(&maker->first_steps, (struct first_step){NO_ID});
    return (path_id)maker->paths.count - 1;
}

path_id path_maker_extend(struct path_maker *maker, path_id holder, frame_id frame)
{
    if (holder != NO_ID) {
        struct first_step first = maker->first_steps.items[holder];
        if (first.frame == frame)
            return first.path;
        if (first.frame == NO_ID) {
            first = (struct first_step){frame, work_out(maker, holder, frame)};
            maker->first_steps.items[holder] = first;
            return first.path;
        }
    }
    path_id *path = id_map_place(&maker->other_steps, id_pair(holder, frame));
    if (*path == NO_ID)
        *path = work_out(maker, holder, frame);
    return *path;
}
