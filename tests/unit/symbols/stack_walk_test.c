// Stacks laid out word by word, for a program whose functions each fill a page.
#include "symbols/stack_walk.h"
#include "unit.h"

#include <sys/ucontext.h>

#define WORDS(...) BYTES_OF(((const uint64_t[]){__VA_ARGS__}))
#define AT(word) (0x7ff000000000 + 8 * (uint64_t)(word))
#define IN(function) ((uint64_t)(function)*0x1000 + 0x10)

enum function {
    ROOT = 1,
    LIBC,
    FRAMED,
    FRAMELESS,
    STUB,
    ASSEMBLY,
    SIGNAL,
    FIRST_VERSION,
    REPLACEMENT
};

#define FROM_SP(offset)                                                                            \
    {                                                                                              \
        UNWIND_STEP, UNWIND_SP, .cfa_offset = (offset), .return_offset = -8                        \
    }
#define FROM_BP                                                                                    \
    {                                                                                              \
        UNWIND_STEP, UNWIND_BP, .cfa_offset = 16, .return_offset = -8, .bp = { SLOT_AT_CFA, -16 }  \
    }

static struct code_facts describe(void *state G_GNUC_UNUSED, uint64_t address,
                                  bool is_exact G_GNUC_UNUSED)
{
    static const struct code_facts facts[] = {
        [ROOT] = {CODE_NATIVE, .rule = {UNWIND_ROOT}},
        [LIBC] = {CODE_NATIVE, .is_in_libc = true, .rule = FROM_SP(16)},
        [FRAMED] = {CODE_MANAGED, .rule = FROM_BP},
        [FRAMELESS] = {CODE_MANAGED, .rule = FROM_SP(24)},
        [STUB] = {CODE_GENERATED},
        [ASSEMBLY] = {CODE_NATIVE},
        [SIGNAL] = {CODE_NATIVE, .rule = {UNWIND_SIGNAL}},
        [FIRST_VERSION] = {CODE_MANAGED, .frame_size = 24, .method = 7, .rule = FROM_BP},
        [REPLACEMENT] = {CODE_MANAGED, .replaces_frame = true, .method = 7, .rule = FROM_SP(8)},
    };
    return facts[address / 0x1000 < G_N_ELEMENTS(facts) ? address / 0x1000 : 0];
}

// Functions innermost first, with "!" after one whose address is exact, and "..." if cut short.
static struct walk_outcome assert_walk(struct stack_copy copy, const char *expected)
{
    static const char *const names[] = {"?",    "root",     "libc",   "framed", "frameless",
                                        "stub", "assembly", "signal", "first",  "replacement"};
    address_list frames = {0};
    copy.sp = AT(0);
    struct walk_outcome outcome = stack_walk(&copy, &(struct code_oracle){describe}, &frames);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < frames.count; i++) {
        uint64_t function = frames.items[i] / 0x1000;
        g_string_append_printf(text, "%s%s%s", i > 0 ? " " : "", names[function],
                               frames.items[i] == IN(function) ? "!" : "");
    }
    g_string_append(text, outcome.reached_root ? "" : " ...");
    assert_string_equal(text->str, expected);
    vector_deinit(&frames);
    return outcome;
}

static void rules_find_the_callers_that_frame_pointers_skip(void **state G_GNUC_UNUSED)
{
    // The words that no rule reads are stale return addresses.
    struct stack_copy copy = {IN(LIBC), .bp = AT(6),
                              .memory =
                                  WORDS(IN(ROOT), IN(FRAMELESS), IN(ROOT), IN(ROOT), IN(FRAMED),
                                        IN(ROOT), AT(8), IN(FRAMED), 0, IN(ROOT))};
    assert_false(assert_walk(copy, "libc! frameless framed framed root").met_generated_code);
    copy.memory.size--;
    assert_walk(copy, "libc! frameless framed framed ...");
}

static void the_kernels_chain_goes_on_where_the_copy_ends(void **state G_GNUC_UNUSED)
{
    struct stack_copy copy = {IN(FRAMED), .bp = AT(0), .memory = WORDS(AT(500), IN(FRAMED)),
                              .chain = WORDS(IN(FRAMED), IN(FRAMELESS), IN(LIBC))};
    assert_walk(copy, "framed! framed frameless libc");
    copy.is_chain_cut = true;
    assert_walk(copy, "framed! framed frameless libc ...");
    copy.is_chain_cut = false;
    copy.chain = WORDS(IN(FRAMED), IN(FRAMELESS), 5, IN(LIBC));
    assert_walk(copy, "framed! framed frameless ...");
}

static void a_leaf_without_rules_is_left_by_a_likely_return_address(void **state G_GNUC_UNUSED)
{
    struct stack_copy stub = {IN(STUB), .memory = WORDS(5, IN(FRAMELESS), 0, 0, IN(ROOT))};
    assert_true(assert_walk(stub, "stub! frameless root").met_generated_code);
    // The first word is a saved pointer to code, which no caller stands behind.
    struct stack_copy assembly = {IN(ASSEMBLY),
                                  .memory = WORDS(IN(LIBC), 0, 0, IN(LIBC), 0, IN(ROOT))};
    assert_walk(assembly, "assembly! libc root");
}

static void a_replaced_frame_shows_once(void **state G_GNUC_UNUSED)
{
    struct stack_copy copy = {
        IN(REPLACEMENT), .memory = WORDS(IN(FIRST_VERSION), 0, AT(4), IN(FRAMED), 0, IN(ROOT))};
    assert_walk(copy, "replacement! framed root");
}

static void a_signal_frame_leads_to_the_interrupted_instruction(void **state G_GNUC_UNUSED)
{
    struct {
        uint64_t handler[2];
        ucontext_t context;
        uint64_t interrupted[2];
    } stack = {{0, IN(SIGNAL)}, .interrupted = {0, IN(ROOT)}};
    greg_t *registers = stack.context.uc_mcontext.gregs;
    registers[REG_RIP] = IN(FRAMED);
    registers[REG_RSP] = registers[REG_RBP] = AT(2) + sizeof stack.context;
    struct stack_copy copy = {IN(LIBC), .memory = BYTES_OF(stack)};
    assert_walk(copy, "libc! signal framed! root");

    registers[REG_RIP] = IN(SIGNAL); // a context that leads to itself
    registers[REG_RSP] = AT(2);
    copy.sp = AT(0);
    address_list frames = {0};
    assert_false(stack_walk(&copy, &(struct code_oracle){describe}, &frames).reached_root);
    vector_deinit(&frames);
}

static void a_frame_pointer_that_loops_ends_the_walk(void **state G_GNUC_UNUSED)
{
    struct stack_copy copy = {IN(FRAMED), .bp = AT(0), .memory = WORDS(AT(0), IN(FRAMED), 0, 0)};
    assert_walk(copy, "framed! framed ...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_find_the_callers_that_frame_pointers_skip),
        cmocka_unit_test(the_kernels_chain_goes_on_where_the_copy_ends),
        cmocka_unit_test(a_leaf_without_rules_is_left_by_a_likely_return_address),
        cmocka_unit_test(a_replaced_frame_shows_once),
        cmocka_unit_test(a_signal_frame_leads_to_the_interrupted_instruction),
        cmocka_unit_test(a_frame_pointer_that_loops_ends_the_walk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
