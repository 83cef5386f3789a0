#include "symbols/demangle.h"
#include "unit.h"

#include <glib.h>

static void assert_demangled(const char *name, const char *expected)
{
    g_autofree char *text = demangle(name);
    assert_string_equal(text, expected);
}

static void cpp_names_have_arguments(void **state G_GNUC_UNUSED)
{
    assert_demangled("_ZNK4Heap4findEPKcm", "Heap::find(char const*, unsigned long) const");
    assert_demangled("_Z3maxIiET_S0_S0_", "max<int>(int, int)");
    assert_demangled("_Z4callIFivEEvPT_", "call<int ()>(int (*)())");
}

static void rust_names_have_no_hashes(void **state G_GNUC_UNUSED)
{
    assert_demangled("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write");
    assert_demangled("_ZN4core3fmt5write17h0123456789abcdefE.llvm.42", "core::fmt::write");
    assert_demangled("_RNvNtCs1234_7mycrate5parse4line", "mycrate::parse::line");
    assert_demangled("_RNvNtCs1234_7mycrate5parse4line.llvm.42", "mycrate::parse::line");
}

static void clones_stay_distinct(void **state G_GNUC_UNUSED)
{
    assert_demangled("parse.isra.0", "parse.isra.0");
    assert_demangled("_Z5parsev.isra.0.cold", "parse() [clone .isra.0] [clone .cold]");
}

static void other_names_are_kept(void **state G_GNUC_UNUSED)
{
    assert_demangled("i", "i"); // also the mangling of the type int
    assert_demangled("_ZN4cut", "_ZN4cut");
    assert_demangled("_Read", "_Read");
    assert_demangled("bad\xff", "bad\uFFFD");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpp_names_have_arguments),
        cmocka_unit_test(rust_names_have_no_hashes),
        cmocka_unit_test(clones_stay_distinct),
        cmocka_unit_test(other_names_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
