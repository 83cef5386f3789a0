// Sets of include patterns, as small ids, so that a stack remembers in one word which of any number
// of patterns it has matched.
#pragma once

#include "base/intern.h"

typedef uint32_t include_set;

enum {
    EMPTY_INCLUDE_SET = 0
};

struct include_sets {
    size_t pattern_count;
    include_set full;
    struct intern_table members; // a flag for each pattern
    struct id_map unions;
};

void include_sets_init(struct include_sets *sets, size_t pattern_count);

// The copy gives the same sets the same ids.
void include_sets_init_copy(struct include_sets *sets, const struct include_sets *original);
void include_sets_deinit(struct include_sets *sets);

include_set include_set_of(struct include_sets *sets, const bool *is_member);
include_set include_set_union(struct include_sets *sets, include_set a, include_set b);
