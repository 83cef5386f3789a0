// The procedure linkage table: the stubs, which have no symbols, that jump to imported functions.
#pragma once

#include "symbols/native_file.h"

enum {
    NATIVE_PLT_SECTIONS = 4
};

struct native_plt {
    const struct native_file *file; // borrowed
    GElf_Shdr sections[NATIVE_PLT_SECTIONS];
};

struct native_stub {
    uint64_t start, end;
    uint64_t slot; // the address of the pointer that it jumps through
};

void native_plt_init(struct native_plt *plt, const struct native_file *file);

bool native_plt_find(const struct native_plt *plt, uint64_t address, struct native_stub *stub);

// The relocation that fills a stub's slot.
bool native_plt_relocation(const struct native_plt *plt, uint64_t slot, Elf64_Rela *relocation);

// The mangled name of the symbol that a relocation imports, or NULL. Free it with g_free.
char *native_plt_import_name(const struct native_plt *plt, const Elf64_Rela *relocation);
