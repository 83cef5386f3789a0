// Counts and durations, summed by a key. A zeroed tally is empty.
#pragma once

#include "base/id_map.h"
#include "base/vector.h"

struct tally_row {
    uint64_t key, count;
    int64_t total_ns, longest_ns;
    size_t longest;   // the item that took that long
    uint64_t sums[2]; // for the caller
};

typedef struct tally {
    VECTOR(struct tally_row) rows; // in the order of their first items
    struct id_map row_by_key;
} tally;

void tally_deinit(struct tally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tally, tally_deinit)

// The row is valid until the next call.
struct tally_row *tally_add(struct tally *tally, uint64_t key, size_t item, int64_t duration_ns);
