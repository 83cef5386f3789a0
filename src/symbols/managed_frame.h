// Unwinding .NET's compiled code on x86-64, by reading its prologs and epilogs.
//
// The JIT gives about a quarter of all methods no frame pointer, so the rbp chain alone hides their
// callers; and it tells only the runtime how to unwind them. Its prologs are regular, though.
#pragma once

#include "base/bytes.h"
#include "symbols/unwind_rule.h"

enum {
    MANAGED_PROLOG_BYTES = 64,
    MANAGED_EPILOG_BYTES = 24
};

// The rule at `offset` bytes into a function that starts with `prolog`, in its prolog or its body.
// Unless `may_use_bp`, it counts from rsp even in a frame that has set up rbp.
struct unwind_rule managed_prolog_rule(struct bytes prolog, uint64_t offset, bool may_use_bp);

// The rule at an instruction in an epilog, after rsp has begun to move; else UNWIND_UNKNOWN.
// `code` starts there, `offset` bytes into a function of `size` bytes.
struct unwind_rule managed_epilog_rule(struct bytes code, uint64_t offset, uint64_t size);
