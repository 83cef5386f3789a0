#include "base/intern.h"
#include "unit.h"

static void an_id_map_agrees_with_an_array(void **state G_GNUC_UNUSED)
{
    enum {
        SIDE = 64
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct id_map map = {0};
    for (int round = 0; round < 3; round++) {
        uint32_t truth[SIDE][SIDE];
        memset(truth, 0xff, sizeof truth);
        size_t count = 0;
        for (uint32_t id = 0; id < 10000; id++) {
            uint32_t high = g_rand_int(random) % SIDE, low = g_rand_int(random) % SIDE;
            uint64_t key = id_pair(high - 1, low - 1); // so both 0 and UINT64_MAX are keys
            assert_int_equal(id_map_get(&map, key), truth[high][low]);
            uint32_t *place = id_map_place(&map, key);
            assert_int_equal(*place, truth[high][low]);
            count += *place == NO_ID;
            *place = truth[high][low] = id;
        }
        assert_int_equal(map.count, count);
        id_map_clear(&map);
    }
    id_map_deinit(&map);
}

// Runs of zeros: the values differ only in length, and the first is empty.
static void equal_values_share_an_id_and_a_copy_that_never_moves(void **state G_GNUC_UNUSED)
{
    enum {
        COUNT = 2000
    };
    static const uint8_t zeros[COUNT];
    const char *copies[COUNT];
    struct intern_table table = {0};
    for (size_t size = 0; size < COUNT; size++) {
        assert_int_equal(intern_bytes(&table, (struct bytes){zeros, size}), size);
        copies[size] = interned_text(&table, size);
    }
    char text[] = "text";
    assert_int_equal(intern_text(&table, text), COUNT);
    text[0] = 'n';
    assert_string_equal(interned_text(&table, COUNT), "text");
    for (size_t size = 0; size < COUNT; size++) {
        assert_int_equal(intern_bytes(&table, (struct bytes){zeros, size}), size);
        assert_ptr_equal(interned_text(&table, size), copies[size]);
        assert_int_equal((uintptr_t)copies[size] % 8, 0);
        assert_memory_equal(copies[size], zeros, size + 1);
    }
    intern_table_deinit(&table);
}

static void test_removal_agrees_with_an_array(void **state G_GNUC_UNUSED)
{
    enum {
        KEYS = 190
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct id_map map = {0};
    bool is_there[KEYS] = {false};
    for (int step = 0; step < 5000; step++) {
        uint32_t key = g_rand_int_range(random, 0, KEYS);
        is_there[key] = g_rand_int_range(random, 0, 4) > 0;
        if (is_there[key])
            *id_map_place(&map, key) = key;
        else
            id_map_remove(&map, key);
        for (key = 0; key < KEYS; key++)
            assert_int_equal(id_map_get(&map, key), is_there[key] ? key : NO_ID);
    }
    id_map_deinit(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_removal_agrees_with_an_array),
        cmocka_unit_test(an_id_map_agrees_with_an_array),
        cmocka_unit_test(equal_values_share_an_id_and_a_copy_that_never_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
