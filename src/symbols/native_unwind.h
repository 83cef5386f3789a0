// What a file's call frame information (DWARF 5, section 6.4) says about its code.
#pragma once

#include "symbols/native_file.h"
#include "symbols/unwind_rule.h"

#include <elfutils/libdw.h>

struct unwind_rule native_unwind_rule(Dwarf_CFI *frames, uint64_t address);

// The starts of the functions with unwind entries that lie around an address.
struct function_starts {
    uint64_t last; // at or before it, else 0
    uint64_t next; // after it, else UINT64_MAX
};

struct function_starts native_unwind_functions(const struct native_file *file, uint64_t address);
