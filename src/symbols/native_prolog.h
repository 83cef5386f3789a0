// The size of a native frame that its unwind rules describe only in terms of rbp.
#pragma once

#include "base/bytes.h"

enum {
    NATIVE_PROLOG_BYTES = 64
};

// How far below rbp the prolog leaves rsp, in a function that starts with this code; or -1.
int32_t native_prolog_depth(struct bytes code);
