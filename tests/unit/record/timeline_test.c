#include "record/output/timeline.h"
#include "unit.h"

// The entry keeps the only reference to its process, and the only copy of its bytes.
static void add(struct timeline *timeline, int64_t time_ns, const char *name)
{
    g_autofree char *stack = g_ascii_strup(name, -1);
    g_autofree char *payload = g_strdup(name);
    struct timeline_entry entry = {
        .place = {.process = live_process_new(1, name), .time_ns = time_ns},
        .stack = bytes_of_text(stack),
        .payload = bytes_of_text(payload),
    };
    timeline_add(timeline, &entry);
    live_process_unref(entry.place.process);
}

static void on_entry(void *text, const struct timeline_entry *entry)
{
    assert_true(bytes_equal(entry->payload, bytes_of_text(entry->place.process->name)));
    g_string_append_len(text, (const char *)entry->stack.data, (gssize)entry->stack.size);
}

static void assert_releases(struct timeline *timeline, int64_t until_ns, size_t keep_bytes,
                            const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    timeline_release(timeline, until_ns, keep_bytes, on_entry, text);
    assert_string_equal(text->str, expected);
}

static void entries_leave_by_time_and_then_by_arrival(void **state G_GNUC_UNUSED)
{
    struct timeline timeline = {0};
    assert_releases(&timeline, INT64_MAX, 0, "");
    add(&timeline, 30, "z");
    add(&timeline, 20, "bb");
    add(&timeline, 30, "yyy");
    add(&timeline, 10, "a");
    assert_releases(&timeline, 9, SIZE_MAX, "");
    assert_releases(&timeline, 20, SIZE_MAX, "ABB");
    add(&timeline, 30, "x");
    add(&timeline, 25, "c");
    assert_releases(&timeline, 30, SIZE_MAX, "CZYYYX");
    assert_int_equal(timeline_size_bytes(&timeline), 0);
    timeline_deinit(&timeline);
}

static void the_oldest_leave_early_to_keep_within_the_limit(void **state G_GNUC_UNUSED)
{
    struct timeline timeline = {0};
    add(&timeline, 30, "c");
    add(&timeline, 20, "b");
    size_t two_entries = timeline_size_bytes(&timeline);
    add(&timeline, 10, "a");
    assert_releases(&timeline, 0, two_entries, "A");
    assert_releases(&timeline, 0, two_entries - 1, "B");
    assert_releases(&timeline, 0, 0, "C");
    timeline_deinit(&timeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_leave_by_time_and_then_by_arrival),
        cmocka_unit_test(the_oldest_leave_early_to_keep_within_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
