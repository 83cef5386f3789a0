// Walks a copy of a thread's user stack on x86-64, through native and managed code alike.
//
// Where the code's own rule is missing or the copy runs out, the walk follows frame pointers, which
// can skip a caller but do not invent one.
#pragma once

#include "base/bytes.h"
#include "base/vector.h"
#include "symbols/unwind_rule.h"

enum code_kind {
    CODE_NONE, // the address is not executable
    CODE_NATIVE,
    CODE_MANAGED,
    CODE_GENERATED, // executable but in no known function: a stub, or a method not yet reported
};

struct code_facts {
    enum code_kind kind : 8;
    bool is_in_libc;
    // On-stack replacement: the method runs on top of the frame of its own first version, whose rbp
    // is by then its caller's. The two show as one frame.
    bool replaces_frame;
    int32_t frame_size; // from rsp to the CFA, for when this is that first version
    uint64_t method;    // the runtime's id, shared by a method's versions; or 0
    struct unwind_rule rule;
};

struct code_oracle {
    // `is_exact` for an instruction about to run; otherwise the address is inside a call.
    struct code_facts (*describe)(void *state, uint64_t address, bool is_exact);
    void *state;
};

struct stack_copy {
    uint64_t ip, sp, bp, bx;
    struct bytes memory; // from sp up
    // What the kernel found by following rbp: 64-bit return addresses, without the ip.
    struct bytes chain;
    bool is_chain_cut; // at the kernel's limit on depth
};

typedef VECTOR(uint64_t) address_list;

struct walk_outcome {
    bool reached_root;
    bool ends_in_libc; // by frame pointers, which lead no further: libc's own callers are missing
    bool met_generated_code; // so a later walk may do better
    uint64_t last_sp;        // in the last frame that a rule led to
};

// Appends the frames, innermost first. A caller is given as its return address less one, which
// lies inside the call even where that ends its function.
struct walk_outcome stack_walk(const struct stack_copy *copy, const struct code_oracle *oracle,
                               address_list *frames);
