// Each rule is worked out from what the instructions do to rsp and rbp.
#include "symbols/managed_frame.h"
#include "unit.h"

#include <glib.h>

// The CFA, then where rbp and rbx are saved, counted from it.
static void assert_rule(struct unwind_rule rule, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (rule.kind == UNWIND_STEP) {
        assert_int_equal(rule.return_offset, -8);
        g_string_printf(text, "%s+%d", rule.base == UNWIND_BP ? "rbp" : "rsp", rule.cfa_offset);
    }
    if (rule.bp.kind == SLOT_AT_CFA)
        g_string_append_printf(text, " bp%d", (int)rule.bp.offset);
    if (rule.bx.kind == SLOT_AT_CFA)
        g_string_append_printf(text, " bx%d", (int)rule.bx.offset);
    assert_string_equal(text->str, expected);
}

static void only_instructions_that_have_run_count(void **state G_GNUC_UNUSED)
{
    // push rbp; push r15; push rbx; sub rsp, 0x20; vzeroupper; lea rbp, [rsp + 0x30]
    struct bytes code = LITERAL("\x55\x41\x57\x53\x48\x83\xec\x20\xc5\xf8\x77\x48\x8d\x6c\x24\x30");
    assert_rule(managed_prolog_rule(code, 0, true), "rsp+8");
    assert_rule(managed_prolog_rule(code, 1, true), "rsp+16 bp-16");
    assert_rule(managed_prolog_rule(code, 3, true), "rsp+24 bp-16");
    assert_rule(managed_prolog_rule(code, 4, true), "rsp+32 bp-16 bx-32");
    assert_rule(managed_prolog_rule(code, 11, true), "rsp+64 bp-16 bx-32");
    assert_rule(managed_prolog_rule(code, 16, true), "rbp+16 bp-16 bx-32");
    assert_rule(managed_prolog_rule(code, 900, false), "rsp+64 bp-16 bx-32");
}

static void the_body_has_the_rule_of_the_whole_prolog(void **state G_GNUC_UNUSED)
{
    const struct {
        struct bytes code;
        const char *rule;
    } cases[] = {
        // xor eax, eax
        {LITERAL("\x33\xc0"), "rsp+8"},
        // push rax; call
        {LITERAL("\x50\xe8\0\0\0\0\x50"), "rsp+16"},
        // push rbp; mov rbp, rsp
        {LITERAL("\x55\x48\x8b\xec"), "rbp+16 bp-16"},
        // push r13; push r11: not rbp and rbx, whose opcodes they share
        {LITERAL("\x41\x55\x41\x53"), "rsp+24"},
        // push rbp; sub rsp, 0x128; lea rbp, [rsp + 0x10]: a local's address
        {LITERAL("\x55\x48\x81\xec\x28\1\0\0\x48\x8d\x6c\x24\x10"), "rsp+312 bp-16"},
        // push rbx; lea r11, [rsp - 0x2000]; call the probe; mov rsp, r11
        {LITERAL("\x53\x4c\x8d\x9c\x24\0\xe0\xff\xff\xe8\0\0\0\0\x49\x8b\xe3"), "rsp+8208 bx-16"},
        // sub rsp, -0x80 and sub rsp, 0x7fffffff: not prologs
        {LITERAL("\x48\x83\xec\x80"), ""},
        {LITERAL("\x48\x81\xec\xff\xff\xff\x7f"), ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_rule(managed_prolog_rule(cases[i].code, 500, true), cases[i].rule);
}

static void an_epilog_is_pops_and_then_a_way_out(void **state G_GNUC_UNUSED)
{
    const struct {
        struct bytes code;
        const char *rule;
    } cases[] = {
        {LITERAL("\x5b\x41\x5f\x5d\xc3"), "rsp+32 bp-16 bx-32"}, // pop rbx; pop r15; pop rbp; ret
        {LITERAL("\xc3"), "rsp+8"},
        {LITERAL("\x5d\xff\xe0"), "rsp+16 bp-16"},  // pop rbp; jmp rax
        {LITERAL("\x48\xff\xe0"), "rsp+8"},         // rex.w jmp rax
        {LITERAL("\xff\x25\0\0\0\0"), "rsp+8"},     // jmp [rip]
        {LITERAL("\xe9\x2d\0\0\0"), "rsp+8"},       // jmp to the byte after the function
        {LITERAL("\xe9\xc8\xff\xff\xff"), "rsp+8"}, // jmp to the byte before it
        {LITERAL("\xe9\x2c\0\0\0"), ""},            // jmp to its last byte
        {LITERAL("\xff\xe0"), ""},                  // jmp rax: a switch
        {LITERAL("\x48\xff\xd0"), ""},              // call rax
        {LITERAL("\x48\x83\xc4\x20\xc3"), ""},      // add rsp, 0x20, which has yet to run
        {LITERAL("\x5b\x5d"), ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_rule(managed_epilog_rule(cases[i].code, 50, 100), cases[i].rule);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_instructions_that_have_run_count),
        cmocka_unit_test(the_body_has_the_rule_of_the_whole_prolog),
        cmocka_unit_test(an_epilog_is_pops_and_then_a_way_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
