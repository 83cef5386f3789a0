// Percentiles and the radix sort, against qsort.
#include "base/percentile.h"
#include "base/radix_sort.h"
#include "base/vector.h"

#include "unit.h"

enum {
    SEEDS = 300,
    MOST_VALUES = 3000
};

static int compare_numbers(const void *left, const void *right)
{
    return compare_values(*(const int64_t *)left, *(const int64_t *)right);
}

// Of either sign, and of up to `bits` bits.
static int64_t random_number(GRand *random, int bits)
{
    uint64_t all = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return (int64_t)all >> g_rand_int_range(random, 64 - bits, 64);
}

static void percentiles_are_by_nearest_rank(void **state G_GNUC_UNUSED)
{
    static const unsigned percents[] = {99, 1, 50, 100, 95};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        size_t count = g_rand_int_range(random, 1, seed % 3 ? MOST_VALUES : 5);
        int64_t values[MOST_VALUES], sorted[MOST_VALUES], found[G_N_ELEMENTS(percents)];
        for (size_t i = 0; i < count; i++)
            sorted[i] = values[i] = random_number(random, 1 + (int)(seed % 64));
        qsort(sorted, count, sizeof *sorted, compare_numbers);
        percentiles_select(values, count, percents, G_N_ELEMENTS(percents), found);
        for (size_t i = 0; i < G_N_ELEMENTS(percents); i++)
            assert_int_equal(found[i], sorted[(count * percents[i] + 99) / 100 - 1]);
    }
}

static void the_radix_sort_is_stable(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        size_t count = g_rand_int_range(random, 0, MOST_VALUES);
        double numbers[MOST_VALUES];
        struct keyed_index items[MOST_VALUES];
        for (size_t i = 0; i < count; i++) {
            numbers[i] = (double)random_number(random, 1 + (int)(seed % 64)) / (i % 2 ? 3 : -3);
            items[i] = (struct keyed_index){radix_key_of(numbers[i]), i};
        }
        radix_sort(items, count);
        for (size_t i = 1; i < count; i++) {
            size_t a = items[i - 1].index, b = items[i].index;
            assert_true(numbers[a] < numbers[b] || (numbers[a] == numbers[b] && a < b));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_by_nearest_rank),
        cmocka_unit_test(the_radix_sort_is_stable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
