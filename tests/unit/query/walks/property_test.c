// Random heaps, whole and with events missing, against a search through what was written.
#include "unit.h"
#include "walk_builder.h"

enum {
    HEAPS = 150,
    REGIONS = 6,
    REGION_BYTES = 1 << 24,
    TYPES = 5,
    NOWHERE = 0x40,
};

struct object {
    uint64_t address, size, type;
    built_values targets; // its own, and then those of the handles whose key it is
};

typedef struct heap {
    GRand *random;
    VECTOR(struct object) objects;
    struct built_heap_walk walk;
} heap;

static void heap_deinit(struct heap *heap)
{
    for (size_t i = 0; i < heap->objects.count; i++)
        vector_deinit(&heap->objects.items[i].targets);
    vector_deinit(&heap->objects);
    built_heap_walk_deinit(&heap->walk);
    g_rand_free(heap->random);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(heap, heap_deinit)

static uint64_t pick(struct heap *heap, size_t count)
{
    return (uint64_t)g_rand_int_range(heap->random, 0, (gint32)count);
}

static struct object *any_object(struct heap *heap)
{
    return &heap->objects.items[pick(heap, heap->objects.count)];
}

// Regions come in any order, and have objects and gaps of very different sizes.
static void objects_place(struct heap *heap)
{
    uint64_t step = pick(heap, 2) ? 1 : REGIONS - 1, first = pick(heap, REGIONS);
    for (uint64_t region = 0; region < REGIONS; region++) {
        uint64_t address = (1 + (first + region * step) % REGIONS) * REGION_BYTES;
        for (uint64_t left = 1 + pick(heap, 30); left > 0; left--) {
            uint64_t size = 24 + 4 * pick(heap, pick(heap, 8) ? 10 : 30000);
            vector_push(&heap->objects, (struct object){address, size, 1 + pick(heap, TYPES)});
            address += size + (pick(heap, 6) ? 0 : 4 * pick(heap, 2000));
        }
    }
}

static void heap_fill(struct heap *heap, struct gc_builder *builder)
{
    objects_place(heap);
    struct built_heap_walk *walk = &heap->walk;
    for (size_t i = 0; i < heap->objects.count; i++) {
        struct object *object = &heap->objects.items[i];
        walk_add_object(walk, object->address, object->size, object->type);
        for (uint64_t left = pick(heap, 4); left > 0; left--) {
            uint64_t target =
                pick(heap, 40) ? any_object(heap)->address + 8 * !pick(heap, 40) : NOWHERE;
            vector_push(&object->targets, target);
            walk_add_reference(walk, target);
        }
    }
    for (uint64_t left = pick(heap, 40); left > 0; left--) {
        struct object *key = any_object(heap);
        uint64_t value = any_object(heap)->address;
        vector_push(&key->targets, value);
        walk_add_dependent(walk, key->address, value);
    }
    walk->per_event = 1 + pick(heap, 20);
    for (uint64_t type = 1; type <= TYPES; type++)
        build_type(builder, type, (char[]){(char)('@' + type), '\0'});
}

static const struct object *object_at(const struct heap *heap, uint64_t address)
{
    for (size_t i = 0; i < heap->objects.count; i++) {
        if (heap->objects.items[i].address == address)
            return &heap->objects.items[i];
    }
    return NULL;
}

// Asserts that every object and reference is a true one. Gives how many there are of both.
static size_t graph_check(const struct heap *heap, const struct heap_graph *graph)
{
    size_t count = 0;
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        if (heap_node_type(graph, node)->role != HEAP_OBJECT)
            continue;
        const struct object *object = object_at(heap, graph->addresses.items[node]);
        assert_non_null(object);
        assert_int_equal(heap_node_size(graph, node), object->size);
        assert_int_equal(heap_node_type(graph, node)->name[0], '@' + object->type);
        size_t next = 0;
        for (uint32_t i = heap_edges_start(graph, node); i < heap_edges_end(graph, node); i++) {
            uint64_t found = graph->addresses.items[graph->edges.items[i]];
            for (bool is_same = false; !is_same; next++) {
                assert_true(next < object->targets.count);
                uint64_t target = object->targets.items[next];
                is_same =
                    found == 0 ? graph->partial_cause || !object_at(heap, target) : found == target;
            }
            count++;
        }
        count++;
    }
    return count;
}

static void a_whole_walk_gives_the_heap(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < HEAPS; seed++) {
        g_auto(gc_builder) b = walk_builder_begin(seed % 2 ? 4 : 8);
        g_auto(heap) made = {g_rand_new_with_seed(seed)};
        heap_fill(&made, &b);
        const struct object *held = any_object(&made);
        walk_add_root(&made.walk, held->address + pick(&made, held->size), ON_STACK, INTERIOR);
        build_walking_gc(&b, &made.walk);

        g_autoptr(result) answer = result_new();
        const struct heap_graph *graph = built_graph(&b, NULL, NULL, answer, NULL);
        assert_null(graph->partial_cause);
        size_t count = made.objects.count;
        for (size_t i = 0; i < made.objects.count; i++)
            count += made.objects.items[i].targets.count;
        assert_int_equal(graph_check(&made, graph), count);
        heap_node_id locals = graph->edges.items[heap_edges_start(graph, graph->top)];
        assert_int_equal(
            graph->addresses.items[graph->edges.items[heap_edges_start(graph, locals)]],
            held->address);
    }
}

static void lost_events_give_nothing_wrong(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < HEAPS; seed++) {
        g_auto(gc_builder) b = walk_builder_begin(8);
        g_auto(heap) made = {g_rand_new_with_seed(seed)};
        heap_fill(&made, &b);
        size_t first = b.events.count + 2;
        build_walking_gc(&b, &made.walk);
        for (uint64_t left = 1 + pick(&made, 3); left > 0; left--)
            b.events.items[first + pick(&made, b.events.count - first)].is_lost = true;

        g_autoptr(result) answer = result_new();
        const struct heap_graph *graph = built_graph(&b, NULL, NULL, answer, NULL);
        assert_non_null(answer->quality.partial_cause);
        graph_check(&made, graph);
    }
}

static void changed_bytes_leave_every_id_valid(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < HEAPS; seed++) {
        g_auto(gc_builder) b = walk_builder_begin(8);
        g_auto(heap) made = {g_rand_new_with_seed(seed)};
        heap_fill(&made, &b);
        build_walking_gc(&b, &made.walk);
        for (uint64_t left = 1 + pick(&made, 30); left > 0; left--) {
            struct bytes payload = b.events.items[pick(&made, b.events.count)].payload;
            ((uint8_t *)payload.data)[pick(&made, payload.size)] = (uint8_t)pick(&made, 256);
        }

        g_autoptr(result) answer = result_new();
        const struct heap_graph *graph = built_graph(&b, NULL, NULL, answer, NULL);
        assert_int_equal(graph->addresses.count, heap_node_count(graph));
        assert_int_equal(heap_edges_end(graph, graph->top), graph->edges.count);
        for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
            assert_true(heap_edges_start(graph, node) <= heap_edges_end(graph, node));
            assert_true(graph->node_types.items[node] < graph->types.count);
        }
        for (size_t i = 0; i < graph->edges.count; i++)
            assert_true(graph->edges.items[i] < heap_node_count(graph));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_walk_gives_the_heap),
        cmocka_unit_test(lost_events_give_nothing_wrong),
        cmocka_unit_test(changed_bytes_leave_every_id_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
