#include "base/buffer.h"
#include "base/cursor.h"
#include "unit.h"

static void an_overrun_is_remembered_and_gives_zeros(void **state G_GNUC_UNUSED)
{
    struct cursor in = cursor_over(LITERAL("\1\2\3\4\5\6\7\10\11\12"));
    assert_int_equal(cursor_u8(&in), 1);
    assert_int_equal(cursor_u16(&in), 0x0302);
    assert_int_equal(cursor_u32(&in), 0x07060504);
    assert_false(in.failed);
    struct cursor copy = in;
    assert_int_equal(cursor_u32(&in), 0);
    assert_int_equal(cursor_u8(&in), 0);
    assert_true(in.failed);
    assert_int_equal(cursor_slice(&copy, UINT64_MAX).size, 0);
    assert_true(copy.failed);
}

static void leb128_is_read_and_written(void **state G_GNUC_UNUSED)
{
    const struct {
        struct bytes bytes;
        uint64_t value;
    } cases[] = {
        {LITERAL("\0"), 0},
        {LITERAL("\x7f"), 127},
        {LITERAL("\x80\1"), 128},
        {LITERAL("\xac\2"), 300},
        {LITERAL("\xff\xff\xff\xff\xff\xff\xff\xff\xff\1"), UINT64_MAX},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct cursor whole = cursor_over(cases[i].bytes), cut = whole;
        assert_int_equal(cursor_varuint(&whole), cases[i].value);
        assert_true(whole.left == 0 && !whole.failed);
        cut.left--;
        cursor_varuint(&cut);
        assert_true(cut.failed);
        g_auto(byte_buffer) out = {0};
        buffer_put_varuint(&out, cases[i].value);
        assert_true(bytes_equal(buffer_bytes(&out), cases[i].bytes));
    }
    struct cursor too_long = cursor_over(LITERAL("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\1"));
    cursor_varuint(&too_long);
    assert_true(too_long.failed);
}

static void utf16_ends_at_the_first_zero_unit(void **state G_GNUC_UNUSED)
{
    static const uint8_t alphabet[] = {0, 0, 1, 0x80, 0xff};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t round = 0; round < 5000; round++) {
        size_t size = 1 + round % 40, end = 0;
        g_autofree uint8_t *data = g_malloc(size);
        for (size_t i = 0; i < size; i++)
            data[i] = alphabet[g_rand_int(random) % sizeof alphabet];
        while (end + 2 <= size && (data[end] || data[end + 1]))
            end += 2;
        struct cursor in = cursor_over((struct bytes){data, size});
        struct bytes text = cursor_utf16z(&in);
        assert_int_equal(in.failed, end + 2 > size);
        assert_true(bytes_equal(text, (struct bytes){data, in.failed ? 0 : end}));
        assert_int_equal(in.left, in.failed ? 0 : size - end - 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overrun_is_remembered_and_gives_zeros),
        cmocka_unit_test(leb128_is_read_and_written),
        cmocka_unit_test(utf16_ends_at_the_first_zero_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
