// Random histories with known pauses, of which a trace holds all, or a part. Whatever is missing,
// each row must be right.
#include "answers.h"

#include "unit.h"

enum {
    HISTORIES = 1000,
    COLLECTIONS = 24,
    WORKERS = 2,
    COLLECTOR = 10,
    SAMPLER
};

struct truth {
    struct built_gc gc;
    double pause_ms;
    size_t first_event, end_event;
};

struct history {
    struct gc_builder *builder;
    GRand *random;
    double ms;
    uint32_t count;
    uint32_t current; // the last collection, not counting those within a background one
    struct truth truths[2 * COLLECTIONS]; // by number
};

static int pick(struct history *history, int limit)
{
    return g_rand_int_range(history->random, 0, limit);
}

// Lets some time pass, in which the sampler may try to suspend the runtime too.
static struct gc_builder *later(struct history *history, uint64_t tid)
{
    if (pick(history, 8) == 0) {
        build_suspend(gc_at(history->builder, ++history->ms, SAMPLER), FOR_SAMPLER, UINT32_MAX);
        build_moment(history->builder, GC_SUSPENDED);
        build_moment(history->builder, GC_RESTARTED);
    }
    return gc_at(history->builder, history->ms += 1 + pick(history, 20), tid);
}

// Gives the time of its start.
static double suspend(struct history *history, uint64_t tid, enum built_suspension why)
{
    build_suspend(later(history, tid), why, history->current);
    double start_ms = history->ms;
    build_moment(later(history, tid), GC_SUSPENDED);
    return start_ms;
}

static struct truth *start(struct history *history, uint64_t tid, enum built_kind kind,
                           uint32_t generation, size_t first_event)
{
    struct truth *truth = &history->truths[++history->count];
    *truth = (struct truth){{history->count, generation, kind, .heaps = 1 + pick(history, 2)},
                            .first_event = first_event};
    if (kind != FOREGROUND)
        history->current = history->count;
    truth->gc.sizes[2].after = history->count;
    truth->gc.sizes[0].before = history->count;
    build_gc_start(later(history, tid), &truth->gc);
    return truth;
}

static void stop(struct history *history, uint64_t tid, struct truth *truth)
{
    build_gc_history(later(history, tid), &truth->gc);
    build_gc_stop(history->builder, &truth->gc);
    truth->end_event = history->builder->events.count;
}

static void restart(struct history *history, uint64_t tid, struct truth *truth, double since_ms)
{
    build_moment(later(history, tid), GC_RESTARTED);
    truth->pause_ms += history->ms - since_ms;
    truth->end_event = history->builder->events.count;
}

static void blocking_add(struct history *history, enum built_kind kind)
{
    uint64_t tid = 1 + pick(history, WORKERS);
    size_t first_event = history->builder->events.count;
    double start_ms = suspend(history, tid, FOR_COLLECTION);
    struct truth *truth =
        start(history, tid, kind, pick(history, kind == BLOCKING ? 3 : 2), first_event);
    stop(history, tid, truth);
    restart(history, tid, truth, start_ms);
}

static void background_add(struct history *history)
{
    uint64_t tid = 1 + pick(history, WORKERS);
    size_t first_event = history->builder->events.count;
    double start_ms = suspend(history, tid, FOR_COLLECTION), suspended_ms = history->ms;
    struct truth *truth = start(history, tid, BACKGROUND, 2, first_event), *paused = truth;
    if (pick(history, 2)) {
        truth->pause_ms = suspended_ms - start_ms;
        paused = start(history, tid, BLOCKING, pick(history, 2), first_event);
        start_ms = history->ms;
        stop(history, tid, paused);
        history->current = truth->gc.number;
    }
    restart(history, tid, paused, start_ms);
    for (int i = pick(history, 3); i > 0; i--)
        blocking_add(history, FOREGROUND);
    restart(history, COLLECTOR, truth, suspend(history, COLLECTOR, FOR_PREPARATION));
    for (int i = pick(history, 3); i > 0; i--)
        blocking_add(history, FOREGROUND);
    stop(history, COLLECTOR, truth);
}

static void history_fill(struct history *history)
{
    while (history->count < COLLECTIONS) {
        if (pick(history, 3) == 0)
            background_add(history);
        else
            blocking_add(history, BLOCKING);
    }
}

// Gives a bit for the number of each row.
static uint64_t rows_check(struct history *history)
{
    g_autoptr(result) found = gc_answer(history->builder, "");
    uint64_t numbers = 0;
    for (size_t row = 0; row < found->row_count; row++) {
        const struct truth *truth = &history->truths[cell(found, row, "number").integer];
        double size = truth->gc.number * truth->gc.heaps;
        numbers |= UINT64_C(1) << truth->gc.number;
        assert_number(cell(found, row, "generation"), truth->gc.generation);
        assert_number(cell(found, row, "pause_ms"), truth->pause_ms);
        assert_number(cell(found, row, "heap_after_bytes"), size);
        if (cell(found, row, "heap_before_bytes").kind != VALUE_NOT_RECORDED)
            assert_number(cell(found, row, "heap_before_bytes"), size);
    }
    return numbers;
}

static void a_window_gives_the_collections_within_it(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < HISTORIES; seed++) {
        g_auto(gc_builder) b = gc_builder_begin(8, NULL);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct history history = {&b, random};
        history_fill(&history);
        int half = (int)b.events.count / 2;
        size_t first = seed % 4 ? pick(&history, half) : 0;
        size_t end = b.events.count - (seed % 4 ? pick(&history, half) : 0);
        memmove(b.events.items, b.events.items + first, (end - first) * sizeof *b.events.items);
        b.events.count = end - first;

        uint64_t numbers = rows_check(&history);
        for (uint32_t n = 1; n <= history.count; n++) {
            if (history.truths[n].first_event >= first && history.truths[n].end_event <= end)
                assert_true(numbers >> n & 1);
        }
    }
}

static void lost_events_give_no_wrong_row(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < HISTORIES; seed++) {
        g_auto(gc_builder) b = gc_builder_begin(8, NULL);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct history history = {&b, random};
        history_fill(&history);
        size_t first = pick(&history, (int)b.events.count / 2),
               end = first + 1 + pick(&history, 30);
        for (size_t i = first; i < end; i++)
            b.events.items[i].is_lost = true;
        assert_true(__builtin_popcountll(rows_check(&history)) >= COLLECTIONS - 9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_gives_the_collections_within_it),
        cmocka_unit_test(lost_events_give_no_wrong_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
