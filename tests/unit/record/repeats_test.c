#include "record/kernel/repeats.h"
#include "unit.h"

enum {
    RINGS = 3,
    THREADS = 5,
    COPIES = 3,
    INTERVAL_NS = 1000000
};

static bool is_repeat(struct repeats *repeats, size_t ring_index, struct perf_record record)
{
    struct perf_ring ring = {{RING_CPU, .interval_ns = INTERVAL_NS}};
    return repeats_has(repeats, ring_index, &ring, &record);
}

// Each thread has some of the copies of each ring's event, as if it had inherited only those.
static void each_happening_is_heard_once(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    struct repeats repeats;
    repeats_init(&repeats, RINGS);
    unsigned copies[THREADS][RINGS];
    for (size_t i = 0; i < (size_t)THREADS * RINGS; i++)
        copies[i / RINGS][i % RINGS] = g_rand_int_range(random, 1, 1 << COPIES);
    int64_t time_ns = 0, repeated_ns = 0;
    for (int step = 0; step < 5000; step++) {
        uint32_t tid = g_rand_int_range(random, 0, THREADS),
                 ring = g_rand_int_range(random, 0, RINGS);
        time_ns += g_rand_int_range(random, 1, 300 * INTERVAL_NS);
        int heard = 0, first = g_rand_int_range(random, 0, COPIES);
        for (int i = 0; i < COPIES; i++) {
            unsigned copy = (first + i) % COPIES;
            struct perf_record record = {PERF_RECORD_SAMPLE, .tid = tid, .time_ns = time_ns++,
                                         .event_id = 1 + copy * RINGS + ring};
            if (copies[tid][ring] & 1 << copy)
                heard += !is_repeat(&repeats, ring, record);
        }
        assert_int_equal(heard, 1);
        repeated_ns += (__builtin_popcount(copies[tid][ring]) - 1) * (int64_t)INTERVAL_NS;
    }
    assert_int_equal(repeats.cpu_ns, repeated_ns);
    is_repeat(&repeats, 0, (struct perf_record){PERF_RECORD_SAMPLE, .time_ns = INT64_MAX / 2});
    assert_int_equal(g_hash_table_size(repeats.threads), 1);
    repeats_deinit(&repeats);
}

static void a_tid_that_passes_to_another_thread_starts_afresh(void **state G_GNUC_UNUSED)
{
    struct repeats repeats;
    repeats_init(&repeats, 1);
    const struct {
        uint32_t type, event_id;
        bool is_repeat;
    } steps[] = {
        {PERF_RECORD_EXIT, 1, false},   {PERF_RECORD_EXIT, 2, true},
        {PERF_RECORD_COMM, 3, false},   {PERF_RECORD_COMM, 4, true}, // another thread's exec
        {PERF_RECORD_FORK, 5, false},   {PERF_RECORD_FORK, 6, true},
        {PERF_RECORD_SAMPLE, 5, false}, {PERF_RECORD_LOST, 6, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        struct perf_record record = {steps[i].type, .tid = 7, .event_id = steps[i].event_id,
                                     .parent.tid = 9};
        assert_int_equal(is_repeat(&repeats, 0, record), steps[i].is_repeat);
    }
    repeats_deinit(&repeats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_happening_is_heard_once),
        cmocka_unit_test(a_tid_that_passes_to_another_thread_starts_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
