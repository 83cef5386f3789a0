#include "model/code_map.h"
#include "unit.h"

enum {
    ADDRESSES = 16,
    TIMES = 24,
    SIGHTINGS = 10
};

static uint32_t item_at(const struct code_map *map, uint64_t address, int64_t time_ns)
{
    return code_map_find(map, address, time_ns, &ALL_TIME);
}

static void an_address_is_reused_within_one_tick(void **state G_GNUC_UNUSED)
{
    struct code_map map = {0};
    vector_push(&map.sightings, (struct code_sighting){100, 200, 50, 2});
    vector_push(&map.sightings, (struct code_sighting){100, 200, 50, 1, true});
    vector_push(&map.sightings, (struct code_sighting){100, 200, 90, 2, true});
    code_map_seal(&map);
    assert_int_equal(item_at(&map, 100, 49), 1);
    assert_int_equal(item_at(&map, 199, 50), 2);
    assert_int_equal(item_at(&map, 200, 50), NO_ID);
    assert_int_equal(item_at(&map, 100, 91), NO_ID);
    code_map_deinit(&map);
}

// The sightings are in time order.
static uint32_t naive_item_at(const struct code_sighting *all, uint64_t address, int64_t time_ns)
{
    uint32_t item = NO_ID;
    for (const struct code_sighting *seen = all; seen < all + SIGHTINGS; seen++) {
        if (address < seen->start || address >= seen->end)
            continue;
        if (seen->time_ns > time_ns)
            return item != NO_ID ? item : seen->item;
        item = seen->is_leaving ? NO_ID : seen->item;
    }
    return item;
}

static void answers_and_their_spans_agree_with_a_replay(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 400; round++) {
        struct code_sighting all[SIGHTINGS];
        for (uint32_t i = 0; i < SIGHTINGS; i++) {
            uint32_t bits = g_rand_int(random), start = bits % ADDRESSES;
            all[i] = (struct code_sighting){start, start + 1 + (bits >> 4) % 5, 0, (bits >> 8) % 4};
            if (i > 0 && (bits >> 12) % 4 <= round % 4u) // seen again, as in a rundown
                all[i] = all[(bits >> 16) % i];
            all[i].time_ns = 1 + 2 * i;
            all[i].is_leaving = bits >> 29 == 0;
        }
        struct code_map map = {0};
        for (size_t i = 0; i < SIGHTINGS; i++)
            vector_push(&map.sightings, all[i * 7 % SIGHTINGS]);
        code_map_seal(&map);
        for (uint64_t address = 0; address < ADDRESSES; address++) {
            uint32_t truth[TIMES];
            for (int64_t time = 0; time < TIMES; time++)
                truth[time] = naive_item_at(all, address, time);
            for (int64_t time = 0; time < TIMES; time++) {
                struct time_span valid = {0, TIMES - 1};
                uint32_t item = code_map_find(&map, address, time, &valid);
                assert_true(time_span_holds(valid, time));
                for (int64_t other = valid.from_ns; other <= valid.to_ns; other++)
                    assert_int_equal(item, truth[other]);
            }
        }
        code_map_deinit(&map);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_is_reused_within_one_tick),
        cmocka_unit_test(answers_and_their_spans_agree_with_a_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
