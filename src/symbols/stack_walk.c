#include "symbols/stack_walk.h"

#include "base/cursor.h"

enum {
    WORD = 8,
    STUB_WORDS = 3,     // a stub pushes at most two words before it jumps
    ASSEMBLY_WORDS = 8, // hand-written code without unwind rules pushes at most the saved registers
    // Offsets in the kernel's ucontext.
    CONTEXT_BP = 120,
    CONTEXT_BX = 128,
    CONTEXT_SP = 160,
    CONTEXT_IP = 168,
};

struct frame_state {
    uint64_t ip;
    uint64_t registers[UNWIND_REGISTERS];
    bool is_exact;
    struct code_facts code;
};

struct walk {
    const struct stack_copy *copy;
    const struct code_oracle *oracle;
    address_list *frames;
    struct walk_outcome outcome;
};

enum step_result {
    STEP_TAKEN,
    STEP_ROOT,
    STEP_FAILED
};

static bool word_read(const struct walk *walk, uint64_t address, uint64_t *value)
{
    struct cursor in = cursor_over(walk->copy->memory);
    cursor_skip(&in, address - walk->copy->sp);
    *value = cursor_u64(&in);
    return !in.failed;
}

static uint64_t address_of(const struct frame_state *frame)
{
    return frame->ip - !frame->is_exact;
}

static bool frame_describe(struct walk *walk, struct frame_state *frame)
{
    frame->code = walk->oracle->describe(walk->oracle->state, address_of(frame), frame->is_exact);
    walk->outcome.met_generated_code |= frame->code.kind == CODE_GENERATED;
    return frame->code.kind != CODE_NONE;
}

// A slot below the copy belongs to a register that an epilog has already restored.
static uint64_t register_restore(const struct walk *walk, struct unwind_slot slot, uint64_t cfa,
                                 const struct frame_state *frame, enum unwind_register which)
{
    uint64_t address = (slot.kind == SLOT_AT_BP ? frame->registers[UNWIND_BP] : cfa) + slot.offset;
    if (slot.kind == SLOT_UNCHANGED || (slot.kind != SLOT_LOST && address < walk->copy->sp))
        return frame->registers[which];
    uint64_t value = 0;
    if (slot.kind != SLOT_LOST)
        word_read(walk, address, &value);
    return value;
}

static enum step_result step_by_rule(struct walk *walk, const struct frame_state *frame,
                                     struct unwind_rule rule, struct frame_state *caller)
{
    uint64_t cfa = frame->registers[rule.base] + rule.cfa_offset;
    if (rule.return_is_in_register || (rule.cfa_is_loaded && !word_read(walk, cfa, &cfa)))
        return STEP_FAILED;
    if (cfa <= frame->registers[UNWIND_SP] ||
        !word_read(walk, cfa + rule.return_offset, &caller->ip))
        return STEP_FAILED;
    caller->registers[UNWIND_SP] = cfa;
    caller->registers[UNWIND_BP] = register_restore(walk, rule.bp, cfa, frame, UNWIND_BP);
    caller->registers[UNWIND_BX] = register_restore(walk, rule.bx, cfa, frame, UNWIND_BX);
    caller->is_exact = false;
    return frame_describe(walk, caller) ? STEP_TAKEN : STEP_FAILED;
}

static enum step_result step_over_signal(struct walk *walk, const struct frame_state *frame,
                                         struct frame_state *caller)
{
    uint64_t context = frame->registers[UNWIND_SP];
    caller->is_exact = true;
    bool is_read = word_read(walk, context + CONTEXT_IP, &caller->ip) &&
                   word_read(walk, context + CONTEXT_SP, &caller->registers[UNWIND_SP]) &&
                   word_read(walk, context + CONTEXT_BP, &caller->registers[UNWIND_BP]) &&
                   word_read(walk, context + CONTEXT_BX, &caller->registers[UNWIND_BX]);
    return is_read && frame_describe(walk, caller) ? STEP_TAKEN : STEP_FAILED;
}

static struct unwind_rule rule_from(enum unwind_register base, int32_t cfa_offset)
{
    return (struct unwind_rule){
        .kind = UNWIND_STEP, .base = base, .cfa_offset = cfa_offset, .return_offset = -WORD};
}

static struct unwind_rule frame_pointer_rule(enum unwind_register base, int32_t cfa_offset)
{
    struct unwind_rule rule = rule_from(base, cfa_offset);
    rule.bp = (struct unwind_slot){SLOT_AT_CFA, -2 * WORD};
    return rule;
}

// For an innermost frame that has no working rule: looks for its return address near rsp.
static enum step_result step_by_search(struct walk *walk, const struct frame_state *frame,
                                       struct frame_state *caller)
{
    bool is_assembly = frame->code.kind == CODE_NATIVE;
    for (int words = 1; words <= (is_assembly ? ASSEMBLY_WORDS : STUB_WORDS); words++) {
        struct frame_state next;
        if (step_by_rule(walk, frame, rule_from(UNWIND_SP, words * WORD), caller) != STEP_TAKEN)
            continue;
        // A word that only looks like a return address seldom has a caller of its own.
        if (caller->code.kind == CODE_MANAGED ||
            (is_assembly && caller->code.rule.kind == UNWIND_STEP &&
             step_by_rule(walk, caller, caller->code.rule, &next) == STEP_TAKEN))
            return STEP_TAKEN;
    }
    return STEP_FAILED;
}

static enum step_result step(struct walk *walk, const struct frame_state *frame,
                             struct frame_state *caller)
{
    struct unwind_rule rule = frame->code.rule;
    if (rule.kind == UNWIND_ROOT)
        return STEP_ROOT;
    if (rule.kind == UNWIND_SIGNAL)
        return step_over_signal(walk, frame, caller);
    if (rule.kind == UNWIND_STEP && step_by_rule(walk, frame, rule, caller) == STEP_TAKEN) {
        if (!frame->code.replaces_frame || caller->code.method != frame->code.method)
            return STEP_TAKEN;
        struct frame_state first_version = *caller;
        return step_by_rule(walk, &first_version,
                            frame_pointer_rule(UNWIND_SP, first_version.code.frame_size), caller);
    }
    if (frame->is_exact && frame->code.kind != CODE_MANAGED &&
        step_by_search(walk, frame, caller) == STEP_TAKEN)
        return STEP_TAKEN;
    return step_by_rule(walk, frame, frame_pointer_rule(UNWIND_BP, 2 * WORD), caller);
}

// Goes on along the kernel's chain, from the link that rbp has reached.
static void chain_follow(struct walk *walk, struct frame_state frame)
{
    struct cursor chain = cursor_over(walk->copy->chain);
    for (uint64_t link = walk->copy->bp; link != frame.registers[UNWIND_BP]; cursor_u64(&chain)) {
        if (chain.left == 0 || !word_read(walk, link, &link))
            return;
    }
    frame.is_exact = false;
    // The walk got this far by its rules, and stopped only because the copy ends here.
    uint64_t copy_end = walk->copy->sp + walk->copy->memory.size;
    bool has_followed = frame.code.rule.kind == UNWIND_STEP && frame.code.rule.base == UNWIND_SP &&
                        frame.registers[UNWIND_SP] != walk->copy->sp &&
                        frame.registers[UNWIND_SP] + frame.code.rule.cfa_offset > copy_end;
    while (chain.left > 0) {
        struct frame_state caller = {.ip = cursor_u64(&chain)};
        if (!frame_describe(walk, &caller))
            break;
        vector_push(walk->frames, address_of(&caller));
        frame = caller;
        has_followed = true;
    }
    // libc keeps no frame pointers, so a whole chain ends where libc called the thread's code.
    walk->outcome.reached_root = has_followed && !(chain.left == 0 && walk->copy->is_chain_cut) &&
                                 (frame.code.is_in_libc || frame.code.rule.kind == UNWIND_ROOT);
    walk->outcome.ends_in_libc = walk->outcome.reached_root && frame.code.rule.kind != UNWIND_ROOT;
}

struct walk_outcome stack_walk(const struct stack_copy *copy, const struct code_oracle *oracle,
                               address_list *frames)
{
    struct walk walk = {copy, oracle, frames};
    struct frame_state frame = {
        copy->ip, {[UNWIND_SP] = copy->sp, [UNWIND_BP] = copy->bp, [UNWIND_BX] = copy->bx}, true};
    frame_describe(&walk, &frame);

    // A frame holds at least its return address, which bounds a walk that signal frames lead
    // astray.
    for (size_t left = copy->memory.size / WORD + 1; left > 0; left--) {
        vector_push(frames, address_of(&frame));
        walk.outcome.last_sp = frame.registers[UNWIND_SP];
        struct frame_state caller;
        enum step_result result = step(&walk, &frame, &caller);
        walk.outcome.reached_root = result == STEP_ROOT;
        if (result == STEP_FAILED)
            chain_follow(&walk, frame);
        if (result != STEP_TAKEN)
            break;
        frame = caller;
    }
    return walk.outcome;
}
