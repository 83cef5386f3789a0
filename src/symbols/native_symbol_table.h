// The functions of an ELF symbol table, sorted by address. Their names, which are most of a table's
// bytes, stay in the file until they are asked for.
#pragma once

#include "base/vector.h"
#include "symbols/native_file.h"

// In order of preference among aliases.
enum native_function_kind {
    FUNCTION_RESOLVER, // STT_GNU_IFUNC: the code that picks an implementation of the name
    FUNCTION_SIZED,
    FUNCTION_LABEL, // no size is stated, so the end is only an upper bound
};

struct native_function {
    uint64_t start, end;
    uint32_t name_offset;
    uint8_t kind;    // enum native_function_kind
    uint8_t binding; // enum native_binding
};

// A zeroed table is empty.
struct native_symbol_table {
    const struct native_file *file; // borrowed
    GElf_Shdr strings;
    VECTOR(struct native_function) functions; // aliases are adjacent, and nothing else overlaps
};

// Reads a SHT_SYMTAB or SHT_DYNSYM section.
void native_symbol_table_init(struct native_symbol_table *table, const struct native_file *file,
                              const GElf_Shdr *section);
void native_symbol_table_deinit(struct native_symbol_table *table);

// The function that holds the address, or NULL.
const struct native_function *native_symbol_table_find(const struct native_symbol_table *table,
                                                       uint64_t address);

// The best of a found function's names, still mangled, or NULL. Free it with g_free.
char *native_symbol_table_name(const struct native_symbol_table *table,
                               const struct native_function *function);
