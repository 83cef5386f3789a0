#include "query/ranking.h"

#include "base/radix_sort.h"
#include "base/vector.h"

#include <stdbool.h>

enum {
    SAMPLE_STRIDE = 64,
    SAMPLE_RANK = 256,
    BATCH = 1024,
};

typedef VECTOR(struct keyed_index) keyed_list;

struct ranking {
    uint32_t *ids;
    size_t count;
    ranking_keys *keys;
    const void *state;
    uint32_t *first; // of the order
    size_t first_count;
    uint32_t *whole; // NULL until it is needed
};

// Those of every `stride` ids that do not come after `last`, in order.
static keyed_list sort_up_to(const struct ranking *ranking, size_t stride, struct keyed_index last)
{
    keyed_list sorted = {0};
    for (size_t first = 0; first < ranking->count; first += BATCH * stride) {
        uint32_t ids[BATCH];
        uint64_t keys[BATCH];
        size_t count = MIN(BATCH, (ranking->count - first + stride - 1) / stride);
        for (size_t i = 0; i < count; i++)
            ids[i] = ranking->ids[first + i * stride];
        ranking->keys(ranking->state, ids, count, keys);
        for (size_t i = 0, index = first; i < count; i++, index += stride) {
            if (index <= last.index ? keys[i] <= last.key : keys[i] < last.key)
                vector_push(&sorted, (struct keyed_index){keys[i], index});
        }
    }
    radix_sort(sorted.items, sorted.count);
    return sorted;
}

static const struct keyed_index NO_LAST = {UINT64_MAX, SIZE_MAX};

static uint32_t *ids_up_to(const struct ranking *ranking, struct keyed_index last, size_t *count)
{
    keyed_list sorted = sort_up_to(ranking, 1, last);
    uint32_t *ids = g_new(uint32_t, sorted.count + 1);
    for (size_t i = 0; i < sorted.count; i++)
        ids[i] = ranking->ids[sorted.items[i].index];
    *count = sorted.count;
    vector_deinit(&sorted);
    return ids;
}

// A sample tells where to stop: SAMPLE_RANK of its own come first, and about SAMPLE_STRIDE times as
// many of all.
struct ranking *ranking_new(uint32_t *ids, size_t count, ranking_keys *keys, const void *state)
{
    struct ranking *ranking = g_new(struct ranking, 1);
    *ranking = (struct ranking){ids, count, keys, state};
    keyed_list sample = sort_up_to(ranking, SAMPLE_STRIDE, NO_LAST);
    ranking->first =
        ids_up_to(ranking, sample.count > SAMPLE_RANK ? sample.items[SAMPLE_RANK] : NO_LAST,
                  &ranking->first_count);
    vector_deinit(&sample);
    return ranking;
}

void ranking_free(struct ranking *ranking)
{
    if (!ranking)
        return;
    g_free(ranking->ids);
    g_free(ranking->first);
    g_free(ranking->whole);
    g_free(ranking);
}

uint32_t ranking_at(struct ranking *ranking, size_t rank)
{
    if (rank < ranking->first_count)
        return ranking->first[rank];
    size_t count = 0;
    if (g_once_init_enter(&ranking->whole))
        g_once_init_leave(&ranking->whole, ids_up_to(ranking, NO_LAST, &count));
    return ranking->whole[rank];
}
