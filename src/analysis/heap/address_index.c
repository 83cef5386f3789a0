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
    struct address_run run = {addresses[first], addresses[end - 1], index->buckets.count, first,
                              end};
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

// The last that starts by the address, or NULL.
static inline const struct address_run *run_before(struct address_index *index, uint64_t address)
{
    if (index->runs.count == 0)
        return NULL;
    const struct address_run *run = &index->runs.items[index->recent_run];
    if (address - run->start <= run->last - run->start)
        return run;
    run = index->runs.items;
    for (size_t left = index->runs.count; left > 1; left -= left / 2)
        run += run[left / 2].start <= address ? left / 2 : 0;
    index->recent_run = (size_t)(run - index->runs.items);
    return run->start <= address ? run : NULL;
}

// The last that starts by the address, or NO_ID.
static inline heap_node_id node_before(struct address_index *index, uint64_t address)
{
    const struct address_run *run = run_before(index, address);
    if (!run)
        return NO_ID;
    if (address >= run->last)
        return run->end_node - 1;
    const heap_node_id *bucket =
        &index->buckets.items[run->first_bucket + ((address - run->start) >> run->shift)];
    const uint64_t *addresses = index->graph->addresses.items;
    heap_node_id node = bucket[0];
    for (uint32_t left = bucket[1] - node; left > 1; left -= left / 2)
        node += addresses[node + left / 2] <= address ? left / 2 : 0;
    return node - (addresses[node] > address);
}

heap_node_id address_index_find(struct address_index *index, uint64_t address)
{
    heap_node_id node = node_before(index, address);
    return node != NO_ID && index->graph->addresses.items[node] == address ? node : NO_ID;
}

heap_node_id address_index_find_around(struct address_index *index, uint64_t address)
{
    const struct heap_graph *graph = index->graph;
    heap_node_id node = node_before(index, address);
    return node != NO_ID && address - graph->addresses.items[node] < heap_node_size(graph, node)
               ? node
               : NO_ID;
}
