// Recognises the waiting loop of a lock in code that has no symbols.
#pragma once

#include "symbols/native_file.h"

// Whether the address is at or just after a PAUSE, in a small function that also has a locked
// compare-and-exchange. A plain delay loop has only the first.
bool native_is_spin_lock(const struct native_file *file, const GElf_Shdr *text, uint64_t address);
