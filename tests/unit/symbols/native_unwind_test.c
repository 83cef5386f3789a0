#include "symbols/elf_builder.h"
#include "unit.h"

static struct native_image *image_of(struct elf_folder *folder, const char *body)
{
    g_autofree char *source = g_strconcat(".cfi_startproc\n", body, "\n.cfi_endproc; nop", NULL);
    elf_folder_link(folder, source, "--section-start=.plt=0x1000");
    return elf_folder_open(folder, "library.so");
}

static void slot_describe(GString *text, const char *name, struct unwind_slot slot)
{
    if (slot.kind == SLOT_LOST)
        g_string_append_printf(text, " %s=lost", name);
    else if (slot.kind != SLOT_UNCHANGED)
        g_string_append_printf(text, " %s=[%s%+d]", name, slot.kind == SLOT_AT_CFA ? "cfa" : "bp",
                               slot.offset);
}

// A step is written as its CFA, then whatever differs from the state on entry to a function.
static void assert_rule(struct native_image *image, uint64_t address, const char *expected)
{
    static const char *const kinds[] = {"unknown", "", "signal", "root"};
    static const char *const registers[] = {"sp", "bp", "bx"};
    struct unwind_rule rule = native_image_unwind_rule(image, address);
    g_autoptr(GString) text = g_string_new(kinds[rule.kind]);
    if (rule.kind == UNWIND_STEP) {
        g_string_printf(text, rule.cfa_is_loaded ? "[%s%+d]" : "%s%+d", registers[rule.base],
                        rule.cfa_offset);
        if (rule.return_is_in_register)
            g_string_append(text, " return=register");
        else if (rule.return_offset != -8)
            g_string_append_printf(text, " return=[cfa%+d]", rule.return_offset);
        slot_describe(text, "bp", rule.bp);
        slot_describe(text, "bx", rule.bx);
    }
    assert_string_equal(text->str, expected);
}

static void follows_a_frame_through_its_life(void **state)
{
    struct native_image *image =
        image_of(*state, "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
                         "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
                         "push %rbx; .cfi_offset %rbx, -24\n"
                         "pop %rbx; .cfi_restore %rbx\n"
                         "pop %rbp; .cfi_restore %rbp; .cfi_def_cfa %rsp, 8\n"
                         "ret");
    assert_rule(image, ELF_TEXT - 1, "unknown");
    assert_rule(image, ELF_TEXT, "sp+8");
    assert_rule(image, ELF_TEXT + 3, "sp+16 bp=[cfa-16]");
    assert_rule(image, ELF_TEXT + 4, "bp+16 bp=[cfa-16]");
    assert_rule(image, ELF_TEXT + 5, "bp+16 bp=[cfa-16] bx=[cfa-24]");
    assert_rule(image, ELF_TEXT + 6, "bp+16 bp=[cfa-16]");
    assert_rule(image, ELF_TEXT + 7, "sp+8");
    assert_rule(image, ELF_TEXT + 8, "unknown");
}

#define CFA_AT_RBP_MINUS_8 ".cfi_escape 0x0f, 3, 0x76, 0x78, 0x06\n"
#define RBP_AT_RBP ".cfi_escape 0x10, 6, 2, 0x76, 0\n"
#define RBX_AT_RBP_MINUS_16 ".cfi_escape 0x10, 3, 2, 0x76, 0x70\n"
#define CFA_AT_RSP_PLUS_160 ".cfi_escape 0x0f, 4, 0x77, 0xa0, 0x01, 0x06\n"

static void reads_unusual_frames(void **state)
{
    static const struct {
        const char *directives, *rule;
    } cases[] = {
        {".cfi_undefined %rip", "root"},
        {".cfi_def_cfa %rbx, 32; .cfi_offset %rbx, -32", "bx+32 bx=[cfa-32]"},
        {CFA_AT_RBP_MINUS_8 RBP_AT_RBP RBX_AT_RBP_MINUS_16, "[bp-8] bp=[bp+0] bx=[bp-16]"},
        {CFA_AT_RBP_MINUS_8 RBP_AT_RBP ".cfi_def_cfa %rsp, 8", "sp+8"},
        {".cfi_signal_frame; " CFA_AT_RSP_PLUS_160, "signal"},
        {".cfi_signal_frame", "sp+8"},
        {".cfi_def_cfa_offset 0; .cfi_register %rip, %rdi", "sp+0 return=register"},
        {".cfi_offset %rip, -24; .cfi_offset %rbp, 0", "sp+8 return=[cfa-24] bp=[cfa+0]"},
        {".cfi_undefined %rbp; .cfi_register %rbx, %r9", "sp+8 bp=lost bx=lost"},
        {".cfi_val_offset %rbp, -16", "sp+8 bp=lost"},
        {".cfi_def_cfa %r10, 0", "unknown"},
        {".cfi_def_cfa_offset 0x100000008", "unknown"},
        {".cfi_register %rsp, %r8", "unknown"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *body = g_strconcat(cases[i].directives, "\nnop", NULL);
        assert_rule(image_of(*state, body), ELF_TEXT, cases[i].rule);
    }
}

static void a_lazy_stub_pushes_part_of_the_way_through(void **state)
{
    enum {
        FIRST_STUB = 0x1010
    };
    struct native_image *image = image_of(*state, "call imported@plt");
    assert_native_name(image, FIRST_STUB, "imported@plt");
    assert_rule(image, FIRST_STUB, "sp+8");
    assert_rule(image, FIRST_STUB + 6, "sp+8");
    assert_rule(image, FIRST_STUB + 11, "sp+16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        elf_folder_test(follows_a_frame_through_its_life),
        elf_folder_test(reads_unusual_frames),
        elf_folder_test(a_lazy_stub_pushes_part_of_the_way_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
