#include "symbols/managed_frame.h"

#include "base/cursor.h"

enum {
    WORD = 8,
    REGISTER_BX = 3,
    REGISTER_BP = 5,
    PUSH = 0x50,
    POP = 0x58,
    REX_B = 0x41
};

enum effect {
    NO_EFFECT,
    GROW_STACK,
    SET_BP,
    PROBE_SIZE,
    GROW_BY_PROBE
};

// What prologs hold besides pushes: an opcode, then a signed operand.
static const struct instruction {
    const char *opcode;
    uint8_t opcode_size, operand_size;
    enum effect effect;
} prolog_instructions[] = {
    {"\x48\x83\xec", 3, 1, GROW_STACK},     // sub rsp, imm8
    {"\x48\x81\xec", 3, 4, GROW_STACK},     // sub rsp, imm32
    {"\x48\x8b\xec", 3, 0, SET_BP},         // mov rbp, rsp
    {"\x48\x8d\x2c\x24", 4, 0, SET_BP},     // lea rbp, [rsp]
    {"\x48\x8d\x6c\x24", 4, 1, SET_BP},     // lea rbp, [rsp + disp8]
    {"\x48\x8d\xac\x24", 4, 4, SET_BP},     // lea rbp, [rsp + disp32]
    {"\xc5\xf8\x77", 3, 0, NO_EFFECT},      // vzeroupper
    {"\x0f\x1f\x44\x00", 4, 1, NO_EFFECT},  // a five-byte nop
    {"\x48\x8b\x45\x00", 4, 0, NO_EFFECT},  // mov rax, [rbp]: on-stack replacement
    {"\x4c\x8d\x9c\x24", 4, 4, PROBE_SIZE}, // lea r11, [rsp - size]: a frame over a page
    {"\x49\x8b\xe3", 3, 0, GROW_BY_PROBE},  // mov rsp, r11
    {"\x85\x84\x24", 3, 4, NO_EFFECT},      // test [rsp + disp32], eax: a probe
};

static const struct instruction probe_calls[] = {
    {"\xe8", 1, 4, NO_EFFECT},
    {"\xff\x15", 2, 4, NO_EFFECT},
};

static int32_t signed_read(struct cursor *in, size_t size)
{
    return size == 1 ? (int8_t)cursor_u8(in) : size == 4 ? (int32_t)cursor_u32(in) : 0;
}

static bool opcode_take(struct cursor *in, const char *opcode, size_t size)
{
    if (in->left < size || memcmp(in->at, opcode, size) != 0)
        return false;
    cursor_skip(in, size);
    return true;
}

static const struct instruction *instruction_take(struct cursor *in, const struct instruction *set,
                                                  size_t count, int32_t *operand)
{
    for (size_t i = 0; i < count; i++) {
        if (opcode_take(in, set[i].opcode, set[i].opcode_size)) {
            *operand = signed_read(in, set[i].operand_size);
            return in->failed ? NULL : &set[i];
        }
    }
    return NULL;
}

// Takes a push or a pop, and gives its register's number; or -1.
static int stack_instruction_take(struct cursor *in, uint8_t base_opcode)
{
    struct cursor ahead = *in;
    uint8_t opcode = cursor_u8(&ahead);
    int high = opcode == REX_B ? 8 : 0;
    if (high)
        opcode = cursor_u8(&ahead);
    if ((opcode & ~7) != base_opcode)
        return -1;
    *in = ahead;
    return high + (opcode & 7);
}

static void slot_note(struct unwind_rule *rule, int saved_register, int32_t offset)
{
    if (saved_register == REGISTER_BP)
        rule->bp = (struct unwind_slot){SLOT_AT_CFA, offset};
    if (saved_register == REGISTER_BX)
        rule->bx = (struct unwind_slot){SLOT_AT_CFA, offset};
}

struct unwind_rule managed_prolog_rule(struct bytes prolog, uint64_t offset, bool may_use_bp)
{
    struct unwind_rule rule = {.kind = UNWIND_STEP, .base = UNWIND_SP, .return_offset = -WORD};
    struct cursor in = cursor_over((struct bytes){prolog.data, MIN(prolog.size, offset)});
    int64_t depth = WORD, probe_size = 0;
    while (depth >= WORD && depth < INT32_MAX / 4) {
        int pushed = stack_instruction_take(&in, PUSH);
        if (pushed >= 0) {
            depth += WORD;
            slot_note(&rule, pushed, (int32_t)-depth);
            continue;
        }
        int32_t operand = 0;
        const struct instruction *next =
            instruction_take(&in, prolog_instructions, G_N_ELEMENTS(prolog_instructions), &operand);
        if (!next && probe_size > 0)
            next = instruction_take(&in, probe_calls, G_N_ELEMENTS(probe_calls), &operand);
        // Without a saved rbp, the same instructions are the body's own use of that register.
        bool sets_bp = next && next->effect == SET_BP;
        if (!next || sets_bp) {
            if (sets_bp && may_use_bp && rule.bp.kind == SLOT_AT_CFA &&
                operand - depth == rule.bp.offset) {
                rule.base = UNWIND_BP;
                depth -= operand;
            }
            rule.cfa_offset = (int32_t)depth;
            return rule;
        }
        if (next->effect == GROW_STACK)
            depth += operand;
        else if (next->effect == PROBE_SIZE)
            probe_size = -(int64_t)operand;
        else if (next->effect == GROW_BY_PROBE)
            depth += probe_size;
    }
    return (struct unwind_rule){UNWIND_UNKNOWN};
}

// A return or a tail call. Jumps within the function, and through a switch table, are neither:
// the JIT marks a tail call through a register with a REX.W prefix.
static bool leaves_function(struct cursor in, uint64_t offset, uint64_t size, bool has_popped)
{
    uint8_t opcode = cursor_u8(&in);
    if (opcode == 0xc3)
        return true;
    if (opcode == 0xe9) {
        uint64_t target = offset + 5 + (uint64_t)(int64_t)signed_read(&in, 4);
        return !in.failed && (has_popped || target >= size);
    }
    bool has_prefix = (opcode & 0xf0) == 0x40;
    bool is_marked = has_prefix && opcode & 8;
    if (has_prefix)
        opcode = cursor_u8(&in);
    uint8_t operand = cursor_u8(&in);
    bool is_jump = opcode == 0xff && (operand >> 3 & 7) == 4;
    return is_jump && (has_popped || is_marked || operand == 0x25);
}

struct unwind_rule managed_epilog_rule(struct bytes code, uint64_t offset, uint64_t size)
{
    struct cursor in = cursor_over(code);
    int popped[MANAGED_EPILOG_BYTES];
    int count = 0;
    while (count < MANAGED_EPILOG_BYTES && (popped[count] = stack_instruction_take(&in, POP)) >= 0)
        count++;
    if (!leaves_function(in, offset + code.size - in.left, size, count > 0))
        return (struct unwind_rule){UNWIND_UNKNOWN};

    struct unwind_rule rule = {.kind = UNWIND_STEP, .base = UNWIND_SP, .return_offset = -WORD};
    rule.cfa_offset = (count + 1) * WORD;
    for (int i = 0; i < count; i++)
        slot_note(&rule, popped[i], i * WORD - rule.cfa_offset);
    return rule;
}
