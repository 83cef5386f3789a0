// One step of an x86-64 stack walk: from a frame's registers to its caller's.
//
// The canonical frame address (CFA) is the caller's stack pointer. Besides rsp and rbp the walk
// follows rbx, on which the dynamic linker's trampolines base their frames.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum unwind_kind {
    UNWIND_UNKNOWN,
    UNWIND_STEP,
    UNWIND_SIGNAL, // a signal trampoline: the interrupted registers are in the ucontext at rsp
    UNWIND_ROOT,   // a thread's first function
};

enum unwind_register {
    UNWIND_SP,
    UNWIND_BP,
    UNWIND_BX,
    UNWIND_REGISTERS
};

// Where a caller's register is.
struct unwind_slot {
    enum {
        SLOT_UNCHANGED,
        SLOT_AT_CFA,
        SLOT_AT_BP,
        SLOT_LOST
    } kind : 2;
    int32_t offset : 30; // from the CFA or from rbp
};

struct unwind_rule {
    enum unwind_kind kind : 8;
    enum unwind_register base : 8; // CFA = base + cfa_offset ...
    bool cfa_is_loaded;            // ... or the value stored there, in a frame that realigns rsp
    bool return_is_in_register;    // so no caller can be found, as in vfork
    int32_t cfa_offset;
    int32_t return_offset; // of the return address, from the CFA
    struct unwind_slot bp, bx;
};
