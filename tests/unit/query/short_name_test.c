#include "query/short_name.h"

#include "base/printable.h"
#include "unit.h"

#define MANAGED                                                                                    \
    "System.Private.CoreLib!System.Collections.Generic.List`1[System.__Canon].Add(value class "    \
    "System.Span`1<class System.String>,int32[])"

#define NATIVE "libc++.so.1!std::vector<int, std::allocator<int> >::at(std::size_t) const"

#define TYPE "System.Private.CoreLib.dll!System.Collections.Generic.List<Shop.Order>[] (Bytes > 1K)"

static const struct {
    const char *name;
    size_t width;
    const char *expected;
} examples[] = {
    {MANAGED, 200,
     "System.Private.CoreLib!System.Collections.Generic.List`1[System.__Canon].Add(Span`1<String>,"
     "int32[])"},
    {MANAGED, 80, "System.Private.CoreLib!System.Collections.Generic.List.Add(Span,int32[])"},
    {MANAGED, 50, "System.Private.CoreLib!List.Add(Span,int32[])"},
    {MANAGED, 40, "System.Private.CoreLib!List.Add(…)"},
    {MANAGED, 20, "…CoreLib!List.Add(…)"},
    {MANAGED, 18, "…CoreLib!Li…Add(…)"},
    {"OTHER <<" MANAGED ">>", 32, "OTHER <<…CoreLib!List.Add(…)>>"},
    {NATIVE, 50, "libc++.so.1!std::vector::at(size_t) const"},
    {NATIVE, 26, "libc++.so.1!vector::at(…)"},
    {"App!Shop.Web.Cart..ctor()", 20, "App!Cart..ctor()"},
    {"App!Shop.Cart+<>c.<Pay>b__0_0()", 28, "App!Cart+<>c.<Pay>b__0_0()"},
    {"a!long_space::Out::operator<<(int)", 24, "a!Out::operator<<(int)"},
    {"a!n::f()::{lambda()#1}", 22, "a!n::f()::{lambda()#1}"},
    {"libz.so.1!inflate_table.part.0", 28, "libz.so.1!inflate_table.pa…0"},
    {TYPE, 90, TYPE},
    {TYPE, 80, "System.Private.CoreLib.dll!System.Collections.Generic.List<Order>[] (Bytes > 1K)"},
    {TYPE, 70, "…CoreLib!System.Collections.Generic.List<Order>[] (Bytes > 1K)"},
    {TYPE, 40, "…CoreLib!List<Order>[] (Bytes > 1K)"},
    {TYPE, 30, "List<Order>[] (Bytes > 1K)"},
    {"[static var <Feed>k__BackingField]", 20, "[static var Feed]"},
    {"[static var Shop.Web.Catalog.s_cache]", 30, "[static var ….Catalog.s_cache]"},
    {"Process64 a (1) Args: hi! x.y.z(class b.c)", 30, "Process64 a (1) Args: hi! x.y…"},
    {"日本語日本語", 8, "日本語…"},
    {"a\033[2J\n\xe2\x80\xae"
     "b\xff\xc2\x9b",
     80, "a\\x1b[2J\\x0a\\u202eb\\xff\\u009b"},
};

static void test_examples(void **state G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *text = short_name(examples[i].name, examples[i].width);
        assert_string_equal(text, examples[i].expected);
    }
}

static void assert_round_trip(const char *name, size_t width)
{
    g_autofree char *plain = short_name(name, width);
    g_autofree char *distinct = short_name_distinct(name, width);
    assert_true(g_utf8_validate(plain, -1, NULL));
    assert_in_range(printable_width(plain), 0, width);
    assert_in_range(printable_width(distinct), 0, width);
    if (!short_name_stands_for(plain, name) || !short_name_stands_for(distinct, name))
        fail_msg("'%s' or '%s' does not stand for '%s' at %zu", plain, distinct, name, width);
}

static void test_every_width_fits_and_is_recognised(void **state G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        for (size_t width = 12; width < 160; width++)
            assert_round_trip(examples[i].name, width);
    }
    assert_false(short_name_stands_for("…CoreLib!List.Remove(…)", MANAGED));
}

static void test_malformed_names(void **state G_GNUC_UNUSED)
{
    static const char *const parts[] = {"!",  "(", ")",  "<",        ">",  " <<",    ">>",
                                        "[",  "]", "`1", ".",        "::", "class ", "Word",
                                        "語", "{", "}",  "operator", ","};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) name = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 30); count > 0; count--)
            g_string_append(name, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        assert_round_trip(name->str, (size_t)g_rand_int_range(random, 12, 40));
    }
}

static void test_overloads_can_be_told_apart(void **state G_GNUC_UNUSED)
{
    const char *first = "App!Shop.Cart.Add(class Books.Item)";
    const char *second = "App!Shop.Cart.Add(class Music.Item)";
    g_autofree char *whole = short_name_distinct(first, 80);
    assert_string_equal(whole, first);
    g_autofree char *tagged = short_name_distinct(first, 30);
    assert_true(g_str_has_prefix(tagged, "App!Shop.Cart.Add(Item) #"));
    assert_false(short_name_stands_for(tagged, second));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_examples),
        cmocka_unit_test(test_every_width_fits_and_is_recognised),
        cmocka_unit_test(test_malformed_names),
        cmocka_unit_test(test_overloads_can_be_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
