#include "base/buffer.h"
#include "base/printable.h"
#include "base/text.h"
#include "unit.h"

#define REPLACEMENT "\xef\xbf\xbd"

static void assert_made(char *made, const char *expected)
{
    assert_string_equal(made, expected);
    g_free(made);
}

static void what_cannot_be_decoded_is_replaced(void **state G_GNUC_UNUSED)
{
    struct arena arena = {0};
    struct bytes units = LITERAL("a\0\xe9\0\xac\x20\x3d\xd8\0\xde\0\0");
    g_auto(byte_buffer) written = {0};
    buffer_put_utf16z(&written, "aé€😀");
    assert_true(bytes_equal(buffer_bytes(&written), units));
    units.size -= 2;
    assert_string_equal(text_from_utf16(&arena, units), "aé€😀");
    assert_string_equal(text_from_utf16(&arena, LITERAL("\0\xdex\0\x3d\xd8")),
                        REPLACEMENT "x" REPLACEMENT);
    assert_string_equal(text_from_utf16(&arena, LITERAL("x\0y")), "x");
    assert_string_equal(text_from_utf16(&arena, (struct bytes){0}), "");
    assert_string_equal(text_from_utf8(&arena, LITERAL("é\xffx")), "é" REPLACEMENT "x");
    assert_string_equal(text_from_utf8(&arena, (struct bytes){0}), "");
    arena_deinit(&arena);
}

static void a_file_name_follows_either_slash(void **state G_GNUC_UNUSED)
{
    assert_string_equal(text_file_name("/usr/lib/libc.so.6"), "libc.so.6");
    assert_string_equal(text_file_name("C:/app\\App.dll"), "App.dll");
    assert_string_equal(text_file_name("plain"), "plain");
}

static void what_would_drive_a_terminal_is_spelled_out(void **state G_GNUC_UNUSED)
{
    assert_made(printable_copy("é日本 ~"), "é日本 ~");
    assert_made(printable_copy("\x1b[2J\n\x7f"), "\\x1b[2J\\x0a\\x7f");
    assert_made(printable_copy("\xc2\x9b\xe2\x80\xa8"), "\\u009b\\u2028");
    assert_made(printable_copy("\xe2\x80\xaex\xe2\x80\xac"), "\\u202ex\\u202c");
    assert_made(printable_copy("\xf3\xa0\x80\x81"), "\\U000e0001");
    assert_made(printable_copy("\xc0\x80x\xe2\x82"), "\\xc0\\x80x\\xe2\\x82");
}

static void a_cut_fits_and_keeps_characters_whole(void **state G_GNUC_UNUSED)
{
    assert_int_equal(printable_width("日本e\u0301"), 5);
    assert_made(printable_cut("abcdef", 6, 2), "abcdef");
    assert_made(printable_cut("abcdefg", 6, 2), "abc…fg");
    assert_made(printable_cut("abcdefg", 1, 0), "…");
    assert_made(printable_cut("日本語の名前", 8, 3), "日本…前");
    assert_made(printable_cut("e\u0301bce\u0301z", 3, 1), "e\u0301…z");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_cannot_be_decoded_is_replaced),
        cmocka_unit_test(a_file_name_follows_either_slash),
        cmocka_unit_test(what_would_drive_a_terminal_is_spelled_out),
        cmocka_unit_test(a_cut_fits_and_keeps_characters_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
