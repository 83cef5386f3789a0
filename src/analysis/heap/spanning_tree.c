#include "analysis/heap/spanning_tree.h"

#include "analysis/heap/bucket_queue.h"
#include "analysis/heap/priorities.h"
#include "base/large_array.h"

// Until a node has a parent, its entry is UNCLAIMED and the index of its type's rule, so that
// following a reference touches memory only once.
#define UNCLAIMED 0x80000000U
#define FOLLOWS_ANOTHER 0x40000000U // of a node that the top does not reach
#define RULE_BITS (FOLLOWS_ANOTHER - 1)
#define PARENTLESS (UNCLAIMED - 1)

_Static_assert(HEAP_NODE_LIMIT < PARENTLESS, "a parent is no mark");

enum {
    NODES_BETWEEN_CHECKS = 1 << 16,
    STEPS_AHEAD = 8,
    TARGETS_FETCHED = 4,
    PARENT_SHARE = 10,
};

struct spanner {
    const struct heap_graph *graph;
    const struct priority_rule *rules;
    uint32_t *entries; // by node
    heap_node_id *order;
    struct bucket_queue queue;
    size_t claimed, taken;

    // The last bucket that was looked up, since most nodes go to the same.
    int64_t recent_priority;
    bucket_id recent_bucket;
};

static inline void claim(struct spanner *spanner, heap_node_id node, heap_node_id parent,
                         int64_t inherited)
{
    int64_t priority = spanner->rules[spanner->entries[node] & RULE_BITS].priority + inherited;
    if (priority != spanner->recent_priority) {
        spanner->recent_priority = priority;
        spanner->recent_bucket = bucket_queue_find(&spanner->queue, priority);
    }
    spanner->entries[node] = parent;
    spanner->claimed++;
    bucket_queue_add(&spanner->queue, spanner->recent_bucket, node);
}

// Taking a node reads three places, each named by the one before. This asks for each in good time.
// GCC would drop a call that only prefetches.
G_ALWAYS_INLINE static inline void fetch_ahead(const struct spanner *spanner,
                                               const struct bucket *bucket)
{
    const struct heap_graph *graph = spanner->graph;
    if (bucket->taken + 3 * (size_t)STEPS_AHEAD >= bucket->nodes.count)
        return;
    const heap_node_id *near = &bucket->nodes.items[bucket->taken + STEPS_AHEAD];
    const heap_node_id *middle = near + STEPS_AHEAD, *far = middle + STEPS_AHEAD;
    __builtin_prefetch(&graph->edge_ends.items[*far]);
    __builtin_prefetch(&graph->edges.items[heap_edges_start(graph, *middle)]);
    uint32_t start = heap_edges_start(graph, *near), end = heap_edges_end(graph, *near);
    for (uint32_t edge = start; edge < end && edge - start < TARGETS_FETCHED; edge++)
        __builtin_prefetch(&spanner->entries[graph->edges.items[edge]]);
}

static bool drain(struct spanner *spanner, struct watch *watch, GError **error)
{
    const struct heap_graph *graph = spanner->graph;
    for (;;) {
        bucket_id highest = bucket_queue_highest(&spanner->queue);
        if (highest == NO_ID)
            return true;
        if (spanner->taken % NODES_BETWEEN_CHECKS == 0 && !watch_check(watch, error))
            return false;
        struct bucket *bucket = &spanner->queue.buckets.items[highest];
        fetch_ahead(spanner, bucket);
        heap_node_id node = spanner->order[spanner->taken++] = bucket->nodes.items[bucket->taken++];
        int64_t inherited = bucket->priority / PARENT_SHARE;
        uint32_t end = heap_edges_end(graph, node);
        for (uint32_t edge = heap_edges_start(graph, node); edge < end; edge++) {
            if (spanner->entries[graph->edges.items[edge]] & UNCLAIMED)
                claim(spanner, graph->edges.items[edge], node, inherited);
        }
    }
}

static bool leads_unreached(const struct spanner *spanner, heap_node_id node)
{
    return (spanner->entries[node] & (UNCLAIMED | FOLLOWS_ANOTHER)) == UNCLAIMED;
}

// Marks what each unreached node leads to, but for itself, so that a cycle keeps one leader.
static void mark_followers(struct spanner *spanner)
{
    const struct heap_graph *graph = spanner->graph;
    VECTOR(heap_node_id) pending = {0};
    for (heap_node_id leader = 0; leader < heap_node_count(graph); leader++) {
        if (leads_unreached(spanner, leader))
            vector_push(&pending, leader);
        while (pending.count > 0) {
            heap_node_id node = pending.items[--pending.count];
            uint32_t end = heap_edges_end(graph, node);
            for (uint32_t edge = heap_edges_start(graph, node); edge < end; edge++) {
                heap_node_id target = graph->edges.items[edge];
                if (target == leader || !leads_unreached(spanner, target))
                    continue;
                spanner->entries[target] |= FOLLOWS_ANOTHER;
                vector_push(&pending, target);
            }
        }
    }
    vector_deinit(&pending);
}

static bool span(struct spanner *spanner, struct watch *watch, GError **error)
{
    uint32_t count = heap_node_count(spanner->graph);
    claim(spanner, spanner->graph->top, PARENTLESS, 0);
    if (!drain(spanner, watch, error))
        return false;
    if (spanner->claimed < count)
        mark_followers(spanner);
    for (heap_node_id node = 0; node < count && spanner->claimed < count; node++) {
        if (leads_unreached(spanner, node))
            claim(spanner, node, PARENTLESS, 0);
    }
    return drain(spanner, watch, error);
}

bool spanning_tree_new(const struct heap_graph *graph, const char *priorities, struct watch *watch,
                       struct heap_tree **tree, GError **error)
{
    g_auto(priority_rules) rules = {0};
    g_autofree uint32_t *rule_by_type = g_new(uint32_t, graph->types.count);
    if (!priority_rules_init(&rules, priorities, error) ||
        !priority_rules_match(&rules, graph, watch, rule_by_type, error))
        return false;
    uint32_t count = heap_node_count(graph);
    g_autofree uint32_t *entries = large_array_new(uint32_t, count);
    g_autofree heap_node_id *order = large_array_new(heap_node_id, count);
    for (heap_node_id node = 0; node < count; node++)
        entries[node] = UNCLAIMED | rule_by_type[graph->node_types.items[node]];
    // The top's own type gives it no priority.
    entries[graph->top] = UNCLAIMED | (uint32_t)(rules.count - 1);

    struct spanner spanner = {graph, rules.items, entries, order};
    spanner.recent_bucket = bucket_queue_find(&spanner.queue, spanner.recent_priority);
    bool is_done = span(&spanner, watch, error);
    bucket_queue_deinit(&spanner.queue);
    if (!is_done)
        return false;
    for (heap_node_id node = 0; node < count; node++)
        entries[node] = entries[node] == PARENTLESS ? NO_ID : entries[node];
    *tree = g_new(struct heap_tree, 1);
    **tree = (struct heap_tree){g_steal_pointer(&entries), g_steal_pointer(&order)};
    return true;
}
