#include "base/digits.h"

#include "unit.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define SPELL(put, number) (*put(text, number) = '\0', text)

static void test_examples(void **state G_GNUC_UNUSED)
{
    char text[DIGITS_ROOM];
    assert_string_equal(SPELL(digits_put, 0), "0");
    assert_string_equal(SPELL(digits_put_signed, INT64_MIN), "-9223372036854775808");
    assert_string_equal(SPELL(digits_put_hex, 0), "0x0");
    assert_string_equal(SPELL(digits_put_fixed, 0.9999996), "1");
    assert_string_equal(SPELL(digits_put_fixed, -1e-7), "0");
    assert_string_equal(SPELL(digits_put_fixed, -12.05), "-12.05");
    assert_string_equal(SPELL(digits_put_real, 0.1 + 0.2), "0.30000000000000004");
    assert_string_equal(SPELL(digits_put_real, digits_widen(0.1F)), "0.1");
    assert_string_equal(SPELL(digits_put_real, NAN), "NaN");
}

static void test_random_numbers_read_back(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 50000; i++) {
        uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random),
                 whole = bits >> i % 64;
        char text[DIGITS_ROOM], expected[DIGITS_ROOM];
        g_snprintf(expected, sizeof expected, "%" PRIu64, whole);
        assert_string_equal(SPELL(digits_put, whole), expected);
        g_snprintf(expected, sizeof expected, "0x%" PRIx64, whole);
        assert_string_equal(SPELL(digits_put_hex, whole), expected);

        double any, plain = (double)whole / pow(10, i % 19);
        memcpy(&any, &bits, sizeof any);
        assert_true(isnan(any) || g_ascii_strtod(SPELL(digits_put_real, any), NULL) == any);
        assert_true(g_ascii_strtod(SPELL(digits_put_real, plain), NULL) == plain);
        assert_true(fabs(g_ascii_strtod(SPELL(digits_put_fixed, plain), NULL) - plain) <=
                    5.01e-7 + plain * 3e-16);
        assert_true((float)digits_widen((float)plain) == (float)plain);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_examples),
        cmocka_unit_test(test_random_numbers_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
