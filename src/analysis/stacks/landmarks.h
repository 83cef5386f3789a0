// The few rows of a tree that are shown or opened for a reason of their own. Private to the engine.
#pragma once

#include "analysis/stacks/draft.h"

enum landmark {
    LANDMARK_ZOOM = 1, // the node zoomed to, or one above it
    LANDMARK_HOT = 2,
    LANDMARK_HEAVY = 4,       // one of the `top` heaviest
    LANDMARK_ABOVE_FOUND = 8, // on the way to a match
};

struct landmarks {
    row_id zoom;  // the top, without one
    double least; // the weight that `min_percent` comes to
    struct id_map by_row;
};

// Call landmarks_deinit even after a failure.
bool landmarks_init(struct landmarks *landmarks, struct draft *draft, row_id zoom,
                    const struct stack_view_options *options, GError **error);
void landmarks_deinit(struct landmarks *landmarks);

static inline bool landmarks_have(const struct landmarks *landmarks, row_id row,
                                  enum landmark landmark)
{
    uint32_t marks = id_map_get(&landmarks->by_row, row);
    return marks != NO_ID && marks & landmark;
}
