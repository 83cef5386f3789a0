#include "record/attach/snapshot_buffer.h"
#include "unit.h"

#define MB(count) ((uint64_t)(count) << 20)

static struct memory_room limited(uint64_t free_mb)
{
    return (struct memory_room){MB(free_mb), MB(2000), true};
}

static void a_heap_that_does_not_fit_is_refused_with_the_figures(void **state G_GNUC_UNUSED)
{
    struct snapshot_buffer buffer;
    g_autoptr(GError) error = NULL;
    assert_false(snapshot_buffer_choose(MB(1600), limited(500), 0, &buffer, &error));
    assert_string_equal(error->message,
                        "its heap of up to 1600 MiB needs 672 MiB more inside the process, and "
                        "only 500 MiB are left of its memory limit of 2000 MiB; raise the limit, "
                        "or try --buffer-mb 84, which fits but may give a partial snapshot");
    assert_true(snapshot_buffer_choose(MB(1600), limited(500), 3000, &buffer, NULL));
    assert_int_equal(buffer.size_mb, 3000);
}

static void no_chosen_size_passes_the_room(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 10000; round++) {
        uint64_t heap = MB(g_rand_int_range(random, 1, 2 << round % 16));
        struct memory_room room = limited(g_rand_int_range(random, 0, 2 << round % 17));
        struct snapshot_buffer buffer;
        if (!snapshot_buffer_choose(heap, room, 0, &buffer, NULL)) {
            assert_true(room.free_bytes < heap / 4 + MB(300));
            continue;
        }
        // Objects of 24 bytes with one reference each give the most events.
        assert_true(buffer.may_overflow || MB(buffer.size_mb) > heap / 24 * 44);
        do {
            assert_in_range(buffer.size_mb, 1, SNAPSHOT_BUFFER_LIMIT_MB);
            assert_true(MB(buffer.size_mb) + heap / 4 < room.free_bytes);
        } while (snapshot_buffer_grow(heap, room, &buffer));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heap_that_does_not_fit_is_refused_with_the_figures),
        cmocka_unit_test(no_chosen_size_passes_the_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
