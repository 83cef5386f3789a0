#include "analysis/heap/heap_walk_log.h"

enum {
    CLR_GC_START = 1,
    CLR_GC_STOP = 2,
    CLR_RESTART_STOP = 3,
    CLR_SUSPEND_START = 9,
    CLR_GEN_AWARE_END = 207,
    REASON_COLLECTION = 1,
};

// More than any address space holds, and little enough that no sum of sizes overflows.
#define BYTES_LIMIT (UINT64_C(1) << 57)

struct heap_walk *heap_walk_new(void)
{
    struct heap_walk *walk = g_new0(struct heap_walk, 1);
    walk->graph = heap_graph_new();
    return walk;
}

static void contents_free(struct heap_walk *walk)
{
    heap_graph_free(walk->graph);
    vector_deinit(&walk->targets);
    vector_deinit(&walk->dependents);
    walk_roots_deinit(&walk->roots);
}

void heap_walk_free(struct heap_walk *walk)
{
    if (!walk)
        return;
    contents_free(walk);
    vector_deinit(&walk->suspensions);
    vector_deinit(&walk->passed_starts_ns);
    walk_types_deinit(&walk->types);
    g_free(walk);
}

void heap_walk_await_full(struct heap_walk *walk)
{
    walk->awaits_full = true;
}

// Keeps the types, which the runtime will not describe again.
static void pass_over(struct heap_walk *walk)
{
    vector_push(&walk->passed_starts_ns, walk->state.start_ns);
    contents_free(walk);
    *walk = (struct heap_walk){
        .state.passed_walks = walk->passed_starts_ns.count,
        .graph = heap_graph_new(),
        .types = walk->types,
        .suspensions = walk->suspensions,
        .awaits_full = true,
        .passed_starts_ns = walk->passed_starts_ns,
    };
}

static bool is_under_way(const struct heap_walk *walk, const struct event *event)
{
    return walk->state.has_begun && !walk->is_closed && event->thread == walk->thread;
}

// Whether a part of some walk is a part of this one.
static bool part_accept(struct heap_walk *walk, const struct event *event)
{
    if (!walk->state.has_begun) {
        walk->state.has_begun = true;
        walk->state.start_ns = event->time_ns;
        walk->thread = event->thread;
    }
    if (!is_under_way(walk, event))
        return false;
    walk->end_ns = event->time_ns;
    return true;
}

// Gives the values of a numbered event; none unless it is a sound part of this walk.
static struct cursor series_read(struct heap_walk *walk, struct walk_series *series,
                                 const struct event *event, size_t value_bytes)
{
    if (!part_accept(walk, event))
        return (struct cursor){0};
    struct cursor in = cursor_over(event->payload);
    uint32_t index = cursor_u32(&in);
    uint64_t count = cursor_u32(&in);
    cursor_u16(&in);
    struct bytes values = cursor_slice(&in, count * value_bytes);
    walk->is_damaged |= in.failed;
    walk->is_closed = !in.failed && index < series->next_index;
    if (in.failed || walk->is_closed)
        return (struct cursor){0};
    series->has_gap |= index > series->next_index;
    series->next_index = (uint64_t)index + 1;
    return cursor_over(values);
}

static inline uint64_t pointer_read(struct cursor *in, size_t size)
{
    return size == sizeof(uint64_t) ? cursor_u64(in) : cursor_u32(in);
}

// Objects and references are too many to be read through their layouts.
static void on_nodes(void *state, const struct event *event)
{
    struct heap_walk *walk = state;
    struct heap_graph *graph = walk->graph;
    size_t pointer_size = event->type->pointer_size;
    struct cursor in =
        series_read(walk, &walk->node_series, event, pointer_size + 3 * sizeof(uint64_t));
    walk->is_too_large |= walk->state.objects > HEAP_NODE_LIMIT;
    while (in.left > 0 && !walk->is_too_large) {
        uint64_t address = pointer_read(&in, pointer_size);
        uint64_t size = cursor_u64(&in);
        uint64_t type = cursor_u64(&in);
        uint64_t edges = cursor_u64(&in);
        if (G_UNLIKELY(size > BYTES_LIMIT - walk->total_bytes || edges > size)) {
            walk->is_damaged = walk->node_series.has_gap = true;
            continue;
        }
        walk->total_bytes += size;
        walk->declared_edges += walk->node_series.has_gap ? 0 : edges;
        heap_node_id node = heap_graph_add_node(graph, walk_types_use(&walk->types, type), size);
        graph->edge_ends.items[node] = (uint32_t)MIN(walk->declared_edges, HEAP_EDGE_LIMIT);
        vector_push(&graph->addresses, address);
        walk->state.objects++;
    }
}

static void on_edges(void *state, const struct event *event)
{
    struct heap_walk *walk = state;
    size_t pointer_size = event->type->pointer_size;
    struct cursor in =
        series_read(walk, &walk->edge_series, event, pointer_size + sizeof(uint32_t));
    walk->is_too_large |= walk->targets.count > HEAP_EDGE_LIMIT;
    while (in.left > 0 && !walk->edge_series.has_gap && !walk->is_too_large) {
        uint64_t target = pointer_read(&in, pointer_size);
        cursor_u32(&in); // a field's id, which no runtime fills in
        vector_push(&walk->targets, target);
    }
}

static void on_dependents(void *state, const struct event *event)
{
    struct heap_walk *walk = state;
    size_t pointer_size = event->type->pointer_size;
    struct cursor in = series_read(walk, &walk->dependent_series, event, 3 * pointer_size);
    while (in.left > 0) {
        uint64_t key = pointer_read(&in, pointer_size);
        uint64_t value = pointer_read(&in, pointer_size);
        cursor_skip(&in, pointer_size); // the handle
        vector_push(&walk->dependents, (struct walk_dependent){key, value});
    }
}

static void on_roots(void *state, const struct event *event)
{
    struct heap_walk *walk = state;
    size_t value_bytes = 2 * event->type->pointer_size + sizeof(uint8_t) + sizeof(uint32_t);
    if (series_read(walk, &walk->root_series, event, value_bytes).left > 0)
        walk->is_damaged |= !walk_roots_take_edges(&walk->roots, event);
}

static void on_statics(void *state, const struct event *event)
{
    struct heap_walk *walk = state;
    if (part_accept(walk, event))
        walk->is_damaged |= !walk_roots_take_statics(&walk->roots, event);
}

// A collection gives the ranges as it starts and as it ends. The walk comes after it has moved and
// promoted the survivors, so only the second set fits the addresses: generation 0 is then all but
// empty, and what was in it counts as generation 1.
static void on_range(void *state, const struct event *event)
{
    struct heap_walk *walk = state;
    struct clr_generation_range_fields range;
    if (!is_under_way(walk, event))
        return;
    if (!event_decode(event, &range) || range.Generation.number >= HEAP_GENERATION_UNKNOWN) {
        walk->is_damaged = true;
        return;
    }
    uint64_t start = range.RangeStart.number;
    vector_push(&walk->graph->regions,
                (struct heap_region){start, start + range.RangeUsedLength.number,
                                     (enum heap_generation)range.Generation.number});
}

bool heap_walk_ends_young(const struct event *boundary)
{
    struct clr_gc_stop_fields stop;
    if (event_has_layout(boundary->type->identity, &clr_gc_stop_layout))
        return event_decode(boundary, &stop) && stop.Depth.number < HEAP_GEN2;
    // Generational analysis is for young collections, and does not tell which it has walked.
    return boundary->type->id == CLR_GEN_AWARE_END;
}

static void on_boundary(void *state, const struct event *event)
{
    struct heap_walk *walk = state;
    if (!is_under_way(walk, event))
        return;
    walk->is_young = heap_walk_ends_young(event);
    if (walk->is_young && walk->awaits_full) {
        pass_over(walk);
        return;
    }
    walk->is_closed = true;
    walk->state.has_ended = event->type->id != CLR_GC_START;
    if (walk->state.has_ended)
        walk->end_ns = event->time_ns;
}

// With server GC, these are on other threads than the walk, and so may come in any order.
static void on_suspension(void *state, const struct event *event)
{
    struct heap_walk *walk = state;
    struct cursor payload = cursor_over(event->payload);
    bool is_over = event->type->id == CLR_RESTART_STOP;
    if (is_over || cursor_u16(&payload) == REASON_COLLECTION)
        vector_push(&walk->suspensions, (struct walk_suspension){event->time_ns, is_over});
}

static void on_types(void *state, const struct event *event)
{
    walk_types_take_types(&((struct heap_walk *)state)->types, event);
}

static void on_module(void *state, const struct event *event)
{
    walk_types_take_module(&((struct heap_walk *)state)->types, event);
}

static const struct {
    const struct event_layout *layout;
    event_handler *handler;
    enum heap_walk_role role;
} handlers[] = {
    {&clr_bulk_nodes_layout, on_nodes, WALK_PART},
    {&clr_bulk_edges_layout, on_edges, WALK_PART},
    {&clr_bulk_dependent_edges_layout, on_dependents, WALK_PART},
    {&clr_bulk_root_edges_layout, on_roots, WALK_PART},
    {&clr_bulk_static_roots_layout, on_statics, WALK_PART},
    {&clr_generation_range_layout, on_range},
    {&clr_bulk_types_layout, on_types},
    {&clr_module_layout, on_module},
};

enum heap_walk_role heap_walk_role_of(const struct event_type *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (event_has_layout(type->identity, handlers[i].layout))
            return handlers[i].role;
    }
    bool is_boundary = event_is(type->identity, PROVIDER_CLR, CLR_GC_START) ||
                       event_is(type->identity, PROVIDER_CLR, CLR_GC_STOP) ||
                       event_is(type->identity, PROVIDER_CLR, CLR_GEN_AWARE_END);
    return is_boundary ? WALK_BOUNDARY : WALK_ASIDE;
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (event_has_layout(type->identity, handlers[i].layout))
            return handlers[i].handler;
    }
    if (event_is(type->identity, PROVIDER_CLR, CLR_SUSPEND_START) ||
        event_is(type->identity, PROVIDER_CLR, CLR_RESTART_STOP))
        return on_suspension;
    return heap_walk_role_of(type) == WALK_BOUNDARY ? on_boundary : NULL;
}

struct event_subscriber heap_walk_subscriber(struct heap_walk *walk)
{
    return (struct event_subscriber){subscribe, walk};
}

// 0 unless the events tell.
static int64_t pause_around(const struct heap_walk *walk, int64_t time_ns)
{
    struct time_span pause = ALL_TIME;
    for (size_t i = 0; i < walk->suspensions.count; i++) {
        struct walk_suspension suspension = walk->suspensions.items[i];
        if (suspension.is_over && suspension.time_ns >= time_ns)
            pause.to_ns = MIN(pause.to_ns, suspension.time_ns);
        if (!suspension.is_over && suspension.time_ns <= time_ns)
            pause.from_ns = MAX(pause.from_ns, suspension.time_ns);
    }
    return pause.from_ns > INT64_MIN && pause.to_ns < INT64_MAX ? pause.to_ns - pause.from_ns : 0;
}

struct heap_walk_state heap_walk_state(const struct heap_walk *walk)
{
    struct heap_walk_state state = walk->state;
    if (state.has_ended)
        state.pause_ns = pause_around(walk, state.start_ns);
    for (size_t i = 0; state.pause_ns > 0 && i < state.passed_walks; i++)
        state.pause_ns += pause_around(walk, walk->passed_starts_ns.items[i]);
    return state;
}
