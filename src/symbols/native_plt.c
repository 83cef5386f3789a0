// Linkers order and size stubs in many ways, so a stub is known by its code and not by its
// position. The layouts are in the x86-64 psABI, under "Procedure Linkage Table".
#include "symbols/native_plt.h"

#include "base/cursor.h"

enum {
    SHORT_STUB_BYTES = 8,
    LONG_STUB_BYTES = 16
};

void native_plt_init(struct native_plt *plt, const struct native_file *file)
{
    static const char *const names[NATIVE_PLT_SECTIONS] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    plt->file = file;
    for (size_t i = 0; i < NATIVE_PLT_SECTIONS; i++)
        plt->sections[i] = native_file_section(file, names[i]);
}

static bool code_accept(struct cursor *in, const char *code)
{
    if (!bytes_start_with((struct bytes){in->at, in->left}, bytes_of_text(code)))
        return false;
    cursor_skip(in, strlen(code));
    return true;
}

// Decodes the stub of this size that would hold the address.
static bool stub_read(const struct native_file *file, const GElf_Shdr *section, uint64_t address,
                      size_t size, struct native_stub *stub)
{
    uint8_t code[LONG_STUB_BYTES];
    uint64_t offset = (address - section->sh_addr) / size * size;
    if (!native_file_read(file, section, offset, code, size))
        return false;
    struct cursor in = cursor_over((struct bytes){code, size});
    code_accept(&in, "\xf3\x0f\x1e\xfa"); // endbr64
    code_accept(&in, "\xf2");             // bnd
    if (!code_accept(&in, "\xff\x25"))    // jmp *displacement(%rip)
        return false;
    int32_t displacement = (int32_t)cursor_u32(&in);
    stub->start = section->sh_addr + offset;
    stub->end = stub->start + size;
    stub->slot = stub->end - in.left + (uint64_t)displacement;

    // Only a short stub has a nop of one or two bytes after its jump.
    bool is_short = code_accept(&in, "\x66\x90") || code_accept(&in, "\x90");
    return !in.failed && is_short == (size == SHORT_STUB_BYTES);
}

bool native_plt_find(const struct native_plt *plt, uint64_t address, struct native_stub *stub)
{
    for (size_t i = 0; i < NATIVE_PLT_SECTIONS; i++) {
        const GElf_Shdr *section = &plt->sections[i];
        if (address - section->sh_addr < section->sh_size)
            return stub_read(plt->file, section, address, SHORT_STUB_BYTES, stub) ||
                   stub_read(plt->file, section, address, LONG_STUB_BYTES, stub);
    }
    return false;
}

static bool relocation_find(const struct native_file *file, const char *section_name, uint64_t slot,
                            Elf64_Rela *relocation)
{
    GElf_Shdr section = native_file_section(file, section_name);
    Elf64_Rela block[1024];
    size_t count = 0;
    for (uint64_t first = 0; (count = native_file_read_items(file, &section, first, sizeof *block,
                                                             block, sizeof block));
         first += count) {
        for (size_t i = 0; i < count; i++) {
            if (block[i].r_offset == slot) {
                *relocation = block[i];
                return true;
            }
        }
    }
    return false;
}

bool native_plt_relocation(const struct native_plt *plt, uint64_t slot, Elf64_Rela *relocation)
{
    return relocation_find(plt->file, ".rela.plt", slot, relocation) ||
           relocation_find(plt->file, ".rela.dyn", slot, relocation);
}

char *native_plt_import_name(const struct native_plt *plt, const Elf64_Rela *relocation)
{
    GElf_Shdr symbols = native_file_section(plt->file, ".dynsym");
    GElf_Shdr strings = native_file_section_at(plt->file, symbols.sh_link);
    Elf64_Sym symbol;
    if (!native_file_read(plt->file, &symbols, ELF64_R_SYM(relocation->r_info) * sizeof symbol,
                          &symbol, sizeof symbol))
        return NULL;
    return native_file_read_name(plt->file, &strings, symbol.st_name);
}
