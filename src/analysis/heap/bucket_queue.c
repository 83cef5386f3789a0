#include "analysis/heap/bucket_queue.h"

void bucket_queue_deinit(struct bucket_queue *queue)
{
    for (size_t i = 0; i < queue->buckets.count; i++)
        vector_deinit(&queue->buckets.items[i].nodes);
    vector_deinit(&queue->buckets);
    id_map_deinit(&queue->by_priority);
    vector_deinit(&queue->ranked);
}

bucket_id bucket_queue_find(struct bucket_queue *queue, int64_t priority)
{
    bucket_id *id = id_map_place(&queue->by_priority, (uint64_t)priority);
    if (*id == NO_ID) {
        *id = (bucket_id)queue->buckets.count;
        vector_push(&queue->buckets, (struct bucket){priority});
    }
    return *id;
}

static bool is_higher(const struct bucket_queue *queue, bucket_id a, bucket_id b)
{
    return queue->buckets.items[a].priority > queue->buckets.items[b].priority;
}

void bucket_queue_rank(struct bucket_queue *queue, bucket_id filled)
{
    size_t at = queue->ranked.count;
    vector_push(&queue->ranked, filled);
    bucket_id *ranked = queue->ranked.items;
    for (; at > 0 && is_higher(queue, filled, ranked[(at - 1) / 2]); at = (at - 1) / 2)
        ranked[at] = ranked[(at - 1) / 2];
    ranked[at] = filled;
}

void bucket_queue_drop_highest(struct bucket_queue *queue)
{
    bucket_id *ranked = queue->ranked.items;
    struct bucket *emptied = &queue->buckets.items[ranked[0]];
    emptied->nodes.count = emptied->taken = 0;
    size_t count = --queue->ranked.count, at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && is_higher(queue, ranked[child + 1], ranked[child]);
        if (!is_higher(queue, ranked[child], ranked[count]))
            break;
        ranked[at] = ranked[child];
    }
    ranked[at] = ranked[count];
}
