// A priority queue of nodes in which many share a priority: a first-in, first-out bucket for each
// priority, and a binary heap of the buckets that are not empty. A zeroed queue is empty.
#pragma once

#include "model/heap_graph.h"

typedef uint32_t bucket_id;

struct bucket {
    int64_t priority;
    VECTOR(heap_node_id) nodes;
    size_t taken; // how many of those have left
};

struct bucket_queue {
    VECTOR(struct bucket) buckets;
    struct id_map by_priority;
    VECTOR(bucket_id) ranked; // the highest first
};

void bucket_queue_deinit(struct bucket_queue *queue);

// The bucket of a priority. This may move the buckets.
bucket_id bucket_queue_find(struct bucket_queue *queue, int64_t priority);

// These two are for the functions below.
void bucket_queue_rank(struct bucket_queue *queue, bucket_id filled);
void bucket_queue_drop_highest(struct bucket_queue *queue);

static inline void bucket_queue_add(struct bucket_queue *queue, bucket_id id, heap_node_id node)
{
    struct bucket *bucket = &queue->buckets.items[id];
    if (bucket->nodes.count == 0)
        bucket_queue_rank(queue, id);
    vector_push(&bucket->nodes, node);
}

// The bucket whose next node is due, or NO_ID if the queue is empty.
static inline bucket_id bucket_queue_highest(struct bucket_queue *queue)
{
    while (queue->ranked.count > 0) {
        const struct bucket *bucket = &queue->buckets.items[queue->ranked.items[0]];
        if (bucket->taken < bucket->nodes.count)
            return queue->ranked.items[0];
        bucket_queue_drop_highest(queue);
    }
    return NO_ID;
}
