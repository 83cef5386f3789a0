#include "query/tally.h"

void tally_deinit(struct tally *tally)
{
    vector_deinit(&tally->rows);
    id_map_deinit(&tally->row_by_key);
}

struct tally_row *tally_add(struct tally *tally, uint64_t key, size_t item, int64_t duration_ns)
{
    uint32_t *index = id_map_place(&tally->row_by_key, key);
    if (*index == NO_ID) {
        *index = (uint32_t)tally->rows.count;
        vector_push(&tally->rows, (struct tally_row){key, .longest = item});
    }
    struct tally_row *row = &tally->rows.items[*index];
    row->count++;
    row->total_ns += duration_ns;
    if (duration_ns > row->longest_ns) {
        row->longest_ns = duration_ns;
        row->longest = item;
    }
    return row;
}
