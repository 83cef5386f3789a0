// What a file's call frame information (DWARF 5, section 6.4) says about its code.
#pragma once

#include "symbols/native_file.h"
#include "symbols/unwind_rule.h"

#include <elfutils/libdw.h>

struct unwind_rule native_unwind_rule(Dwarf_CFI *frames, uint64_t address);

// The start of the first function after the address that has an unwind entry, else UINT64_MAX.
uint64_t native_unwind_next_function(const struct native_file *file, uint64_t address);
