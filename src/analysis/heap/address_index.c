#include "analysis/heap/address_index.h"

enum {
    // No region is smaller, so no run lies within a gap of another.
    WIDE_GAP_BYTES = 4096,
    NODES_PER_BUCKET = 4,
};

static bool continues_run(const struct heap_graph *graph, heap_node_id node)
{
    uint64_t before = graph->addresses.items[node - 1], address = graph->addresses.items[node];
    return address > before && address - before < heap_node_size(graph, node - 1) + WIDE_GAP_BYTES;
}

static void run_add(struct address_index *index, heap_node_id first, heap_node_id end)
{
    const uint64_t *addresses = index->graph->addresses.items;
    struct address_run run = {addresses[first], addresses[end - 1], index->buckets.count};
    uint64_t span = run.last - run.start;
    while (run.shift < 63 && span >> run.shift > (end - first) / NODES_PER_BUCKET)
        run.shift++;
    size_t count = (span >> run.shift) + 2;
    vector_reserve(&index->buckets, run.first_bucket + count);
    heap_node_id *buckets = &index->buckets.items[run.first_bucket];
    size_t filled = 0;
    for (heap_node_id node = first; node < end; node++) {
        while (filled <= (addresses[node] - run.start) >> run.shift)
            buckets[filled++] = node;
    }
    buckets[filled] = end;
    index->buckets.count += count;
    vector_push(&index->runs, run);
}

static int run_compare(const void *a, const void *b)
{
    return compare_values(((const struct address_run *)a)->start,
                          ((const struct address_run *)b)->start);
}

void address_index_init(struct address_index *index, const struct heap_graph *graph)
{
    *index = (struct address_index){graph};
    uint32_t count = heap_node_count(graph);
    for (heap_node_id first = 0, end = 1; first < count; first = end++) {
        while (end < count && continues_run(graph, end))
            end++;
        run_add(index, first, end);
    }
    vector_sort(&index->runs, run_compare);
}

void address_index_deinit(struct address_index *index)
{
    vector_deinit(&index->runs);
    vector_deinit(&index->buckets);
}

// In the last run that starts by the address, the bucket that holds it or else the last; or NULL.
static inline const heap_node_id *bucket_find(struct address_index *index, uint64_t address)
{
    if (index->runs.count == 0)
        return NULL;
    const struct address_run *run = &index->runs.items[index->recent_run];
    if (address - run->start > run->last - run->start) {
        run = index->runs.items;
        for (size_t left = index->runs.count; left > 1; left -= left / 2)
            run += run[left / 2].start <= address ? left / 2 : 0;
        index->recent_run = (size_t)(run - index->runs.items);
        if (run->start > address)
            return NULL;
    }
    uint64_t offset = MIN(address, run->last) - run->start;
    return &index->buckets.items[run->first_bucket + (offset >> run->shift)];
}

// The last node of the bucket's run that starts by the address.
static inline heap_node_id node_before(const struct heap_graph *graph, const heap_node_id *bucket,
                                       uint64_t address)
{
    const uint64_t *addresses = graph->addresses.items;
    heap_node_id node = bucket[0];
    for (uint32_t left = bucket[1] - node; left > 1; left -= left / 2)
        node += addresses[node + left / 2] <= address ? left / 2 : 0;
    return node - (addresses[node] > address);
}

void address_index_find_each(struct address_index *index, const uint64_t *addresses, size_t count,
                             heap_node_id *nodes)
{
    // In a large heap each step misses the cache, so the whole batch takes it before the next.
    const struct heap_graph *graph = index->graph;
    const heap_node_id *buckets[ADDRESS_BATCH];
    for (size_t i = 0; i < count; i++) {
        buckets[i] = bucket_find(index, addresses[i]);
        __builtin_prefetch(buckets[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (buckets[i]) {
            __builtin_prefetch(&graph->addresses.items[buckets[i][0]]);
            __builtin_prefetch(&graph->addresses.items[buckets[i][1] - 1]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        heap_node_id node = buckets[i] ? node_before(graph, buckets[i], addresses[i]) : NO_ID;
        nodes[i] = node != NO_ID && graph->addresses.items[node] == addresses[i] ? node : NO_ID;
    }
}

heap_node_id address_index_find(struct address_index *index, uint64_t address)
{
    heap_node_id node = NO_ID;
    address_index_find_each(index, &address, 1, &node);
    return node;
}

heap_node_id address_index_find_around(struct address_index *index, uint64_t address)
{
    const struct heap_graph *graph = index->graph;
    const heap_node_id *bucket = bucket_find(index, address);
    if (!bucket)
        return NO_ID;
    heap_node_id node = node_before(graph, bucket, address);
    return address - graph->addresses.items[node] < heap_node_size(graph, node) ? node : NO_ID;
}
