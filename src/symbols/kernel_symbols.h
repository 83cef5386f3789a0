// The functions of the running kernel, its modules and its BPF programs, as they were listed when
// the table was opened. The table is immutable, so threads may share it.
#pragma once

#include "symbols/native_image.h"

struct kernel_symbols;

// `path` is normally /proc/kallsyms. It is an error if the kernel hides the addresses there.
bool kernel_symbols_open(const char *path, struct kernel_symbols **symbols, GError **error);
void kernel_symbols_free(struct kernel_symbols *symbols);

// The list has no sizes: a function ends at the next symbol or, before a gap, with its page.
bool kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address,
                         struct native_symbol *symbol);

// As the kernel lists it, without its module. It lives as long as the table.
const char *kernel_symbols_name(const struct kernel_symbols *symbols, uint32_t index);

// The start of the function with this name or alias; of several, the one nearest to this size. 0 if
// there is none. It searches the whole table.
uint64_t kernel_symbols_locate(const struct kernel_symbols *symbols, const char *name,
                               uint64_t size);
