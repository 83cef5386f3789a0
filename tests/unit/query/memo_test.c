#include "query/memo.h"
#include "unit.h"

#include <sched.h>

// What to build, and who asks for it. A build waits while `is_held`, as a long scan would.
struct asker {
    struct memo *memo;
    const char *key;
    size_t size_bytes;
    bool fails;
    atomic_bool is_held, has_built;
    struct watch watch;
    struct memo_entry *entry;
    GThread *thread;
};

static bool build(const void *input, struct trace *trace, void **value, size_t *size_bytes,
                  GError **error)
{
    struct asker *asker = (struct asker *)input;
    *value = g_strdup(asker->key);
    *size_bytes = asker->size_bytes;
    asker->has_built = true;
    while (asker->is_held && watch_check(trace->watch, NULL))
        sched_yield();
    return watch_check(trace->watch, error) && (!asker->fails || fail_with(error, "no luck"));
}

static void *ask(void *pointer)
{
    static const struct memo_kind kind = {"text", build, g_free};
    struct asker *asker = pointer;
    g_autoptr(trace) handle = trace_new("trace");
    handle->watch = &asker->watch;
    memo_recall(asker->memo, &kind, asker->key, asker, handle, &asker->entry, NULL);
    return NULL;
}

static bool needs_building(struct memo *memo, const char *key, size_t size_bytes)
{
    struct asker asker = {memo, key, size_bytes};
    ask(&asker);
    assert_string_equal(memo_entry_value(asker.entry), key);
    memo_entry_release(asker.entry);
    return asker.has_built;
}

static void builder_start(struct asker *builder)
{
    builder->is_held = true;
    builder->thread = g_thread_new("builder", ask, builder);
    while (!builder->has_built)
        sched_yield();
}

static void waiter_start(struct asker *waiter, const struct asker *builder)
{
    int earlier = builder->watch.dependants;
    waiter->thread = g_thread_new("waiter", ask, waiter);
    while (builder->watch.dependants == earlier)
        sched_yield();
}

// Whether it got what it asked for.
static bool finish(struct asker *asker)
{
    g_thread_join(asker->thread);
    memo_entry_release(asker->entry);
    return asker->entry != NULL;
}

static void the_least_recently_used_goes_first(void **state G_GNUC_UNUSED)
{
    g_autoptr(memo) memo = memo_new(100);
    assert_true(needs_building(memo, "a", 50));
    assert_true(needs_building(memo, "b", 50));
    assert_true(needs_building(memo, "c", 50));
    assert_false(needs_building(memo, "a", 50));
    assert_true(needs_building(memo, "d", 50));
    assert_false(needs_building(memo, "a", 50));
    assert_false(needs_building(memo, "c", 50));
    assert_true(needs_building(memo, "b", 50));
}

static void the_newest_stays_and_what_is_held_outlives_the_memo(void **state G_GNUC_UNUSED)
{
    struct asker holder = {memo_new(100), "huge", 1000};
    ask(&holder);
    assert_false(needs_building(holder.memo, "huge", 1000));
    assert_true(needs_building(holder.memo, "small", 1));
    assert_true(needs_building(holder.memo, "huge", 1000));
    memo_free(holder.memo);
    assert_string_equal(memo_entry_value(holder.entry), "huge");
    memo_entry_release(holder.entry);
}

static bool holder_build(const void *input, struct trace *trace G_GNUC_UNUSED, void **value,
                         size_t *size_bytes, GError **error G_GNUC_UNUSED)
{
    struct asker *source = (struct asker *)input;
    memo_entries *held = *value = g_new0(memo_entries, 1);
    ask(source);
    vector_push(held, source->entry);
    *size_bytes = 1;
    return true;
}

static void holder_free(void *value)
{
    memo_entries_deinit(value);
    g_free(value);
}

static const memo_entries *holder_held(const void *value)
{
    return value;
}

static bool holder_needs_building(struct memo *memo, const char *key, size_t source_bytes)
{
    static const struct memo_kind kind = {"holder", holder_build, holder_free, holder_held};
    struct asker source = {memo, key, source_bytes};
    g_autoptr(trace) handle = trace_new("trace");
    g_autoptr(memo_entry) entry = NULL;
    assert_true(memo_recall(memo, &kind, key, &source, handle, &entry, NULL));
    return source.entry != NULL;
}

static void a_small_thing_cannot_keep_a_large_one_past_the_budget(void **state G_GNUC_UNUSED)
{
    g_autoptr(memo) memo = memo_new(100);
    assert_true(holder_needs_building(memo, "a", 90));
    assert_false(holder_needs_building(memo, "a", 90));
    assert_true(holder_needs_building(memo, "b", 90));
    assert_true(holder_needs_building(memo, "c", 90));
    assert_true(holder_needs_building(memo, "a", 90));
}

static void without_a_memo_nothing_is_kept(void **state G_GNUC_UNUSED)
{
    assert_true(needs_building(NULL, "a", 1));
    assert_true(needs_building(NULL, "a", 1));
}

static void a_failure_is_not_kept_and_a_waiter_tries_for_itself(void **state G_GNUC_UNUSED)
{
    g_autoptr(memo) memo = memo_new(100);
    struct asker builder = {memo, "a", .fails = true}, waiter = {memo, "a"};
    builder_start(&builder);
    waiter_start(&waiter, &builder);
    builder.is_held = false;
    assert_false(finish(&builder));
    assert_true(finish(&waiter));
    assert_true(waiter.has_built);
}

static void waiters_share_one_build_and_its_progress(void **state G_GNUC_UNUSED)
{
    g_autoptr(memo) memo = memo_new(100);
    struct asker builder = {memo, "a"}, first = {memo, "a"}, second = {memo, "a"};
    builder_start(&builder);
    waiter_start(&first, &builder);
    waiter_start(&second, &builder);
    assert_true(needs_building(memo, "other", 1));
    builder.watch.progress = 0.5F;
    while (second.watch.progress != 0.5F)
        sched_yield();
    builder.is_held = false;
    assert_true(finish(&builder) && finish(&first) && finish(&second));
    assert_false(first.has_built || second.has_built);
    assert_int_equal(builder.watch.dependants, 0);
}

static void a_waiter_adopts_a_build_that_is_no_longer_wanted(void **state G_GNUC_UNUSED)
{
    g_autoptr(memo) memo = memo_new(100);
    struct asker builder = {memo, "a"}, successor = {memo, "a"};
    builder_start(&builder);
    waiter_start(&successor, &builder);
    builder.watch.stop_us = g_get_monotonic_time();
    builder.is_held = false;
    assert_true(finish(&builder) && finish(&successor));
    assert_false(successor.has_built);
}

static void a_build_stops_when_the_last_who_wants_it_does(void **state G_GNUC_UNUSED)
{
    g_autoptr(memo) memo = memo_new(100);
    struct asker builder = {memo, "a"}, waiter = {memo, "a"};
    builder_start(&builder);
    waiter_start(&waiter, &builder);
    builder.watch.stop_us = waiter.watch.stop_us = g_get_monotonic_time();
    assert_false(finish(&waiter));
    assert_false(finish(&builder));
    assert_true(needs_building(memo, "a", 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_recently_used_goes_first),
        cmocka_unit_test(the_newest_stays_and_what_is_held_outlives_the_memo),
        cmocka_unit_test(a_small_thing_cannot_keep_a_large_one_past_the_budget),
        cmocka_unit_test(without_a_memo_nothing_is_kept),
        cmocka_unit_test(a_failure_is_not_kept_and_a_waiter_tries_for_itself),
        cmocka_unit_test(waiters_share_one_build_and_its_progress),
        cmocka_unit_test(a_waiter_adopts_a_build_that_is_no_longer_wanted),
        cmocka_unit_test(a_build_stops_when_the_last_who_wants_it_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
