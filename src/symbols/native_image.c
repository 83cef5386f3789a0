#include "symbols/native_image.h"

#include "base/id_map.h"
#include "symbols/demangle.h"
#include "symbols/native_debug_file.h"
#include "symbols/native_plt.h"
#include "symbols/native_prolog.h"
#include "symbols/native_spin.h"
#include "symbols/native_symbol_table.h"
#include "symbols/native_unwind.h"

#include <elfutils/libdwelf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ENTRY_CODE_BYTES = 64
};

// A symbol that a look-up has met. Its name is read at once, since the file may change later.
struct named_symbol {
    uint64_t start, end;
    char *mangled; // NULL if it could not be read
    const char *suffix;
};

struct native_image {
    struct native_file *file;
    struct native_debug_search debug_search;
    VECTOR(GElf_Phdr) code_segments;

    bool symbols_are_loaded;
    struct native_file *debug_file; // or NULL
    struct native_symbol_table table;
    struct native_plt plt;
    VECTOR(struct named_symbol) symbols; // by index
    struct id_map index_by_start;

    GElf_Shdr text; // zeroed until it is needed

    bool frames_are_loaded;
    Dwarf_CFI *frames; // or NULL
};

static void code_segments_read(struct native_image *image)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(image->file->elf, i, &header); i++) {
        if (header.p_type == PT_LOAD && header.p_flags & PF_X)
            vector_push(&image->code_segments, header);
    }
}

bool native_image_open(int fd, const char *path, const char *debug_root,
                       struct native_image **image, GError **error)
{
    struct native_file *file = NULL;
    if (!native_file_open(fd, path, &file, error))
        return false;
    *image = g_new0(struct native_image, 1);
    (*image)->file = file;
    code_segments_read(*image);

    struct native_debug_search *search = &(*image)->debug_search;
    search->build_id = file->build_id;
    search->link = g_strdup(dwelf_elf_gnu_debuglink(file->elf, &search->link_crc));
    search->folder = g_path_get_dirname(path);
    search->root = g_strdup(debug_root);
    return true;
}

bool native_image_open_vdso(const char *debug_root, struct native_image **image, GError **error)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return fail_with(error, "the kernel provides no vDSO");

    // The kernel maps the whole file, which ends with its section headers.
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    int fd = memfd_create("vdso", MFD_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "cannot copy the vDSO");
    if (write(fd, header, size) != (ssize_t)size) {
        error_set_from_errno(error, "cannot copy the vDSO");
        close(fd);
        return false;
    }
    return native_image_open(fd, "/[vdso]", debug_root, image, error);
}

void native_image_set_root(struct native_image *image, const char *folder)
{
    image->debug_search.container = g_strdup(folder);
}

void native_image_free(struct native_image *image)
{
    if (!image)
        return;
    dwarf_cfi_end(image->frames);
    for (size_t i = 0; i < image->symbols.count; i++)
        g_free(image->symbols.items[i].mangled);
    vector_deinit(&image->symbols);
    id_map_deinit(&image->index_by_start);
    native_symbol_table_deinit(&image->table);
    native_file_free(image->debug_file);
    vector_deinit(&image->code_segments);
    g_free(image->debug_search.link);
    g_free(image->debug_search.folder);
    g_free(image->debug_search.root);
    g_free(image->debug_search.container);
    native_file_free(image->file);
    g_free(image);
}

const char *native_image_build_id(const struct native_image *image)
{
    return image->file->build_id;
}

const char *native_image_debug_link(const struct native_image *image)
{
    return image->debug_search.link;
}

// Segments can share a page of the file, so the one that the mapping shows most of wins.
bool native_image_segment(const struct native_image *image, uint64_t offset, uint64_t size,
                          struct native_segment *segment)
{
    uint64_t most_bytes = 0;
    for (size_t i = 0; i < image->code_segments.count; i++) {
        const GElf_Phdr *header = &image->code_segments.items[i];
        uint64_t start = MAX(offset, header->p_offset);
        uint64_t end = MIN(offset + size, header->p_offset + header->p_filesz);
        if (end > start && end - start > most_bytes) {
            most_bytes = end - start;
            *segment = (struct native_segment){header->p_vaddr, header->p_offset};
        }
    }
    return most_bytes > 0;
}

static void symbols_load(struct native_image *image)
{
    image->symbols_are_loaded = true;
    if (native_file_section(image->file, ".symtab").sh_type != SHT_SYMTAB)
        image->debug_file = native_debug_file_find(&image->debug_search);
    const struct native_file *file = image->debug_file ? image->debug_file : image->file;
    GElf_Shdr section = native_file_section(file, ".symtab");
    if (section.sh_type != SHT_SYMTAB)
        section = native_file_section(file, ".dynsym");
    native_symbol_table_init(&image->table, file, &section);
    native_plt_init(&image->plt, image->file);
}

static struct named_symbol function_name(const struct native_image *image,
                                         const struct native_function *function)
{
    struct named_symbol symbol = {
        .start = function->start,
        .end = function->end,
        .mangled = native_symbol_table_name(&image->table, function),
        .suffix = function->kind == FUNCTION_RESOLVER ? "@resolver" : "",
    };
    // Code whose symbols were stripped before linking still has unwind entries.
    if (function->kind == FUNCTION_LABEL) {
        uint64_t next = native_unwind_functions(image->file, function->start).next;
        symbol.end = native_file_is_unchanged(image->file) ? MIN(symbol.end, next) : symbol.start;
    }
    return symbol;
}

static char *stub_target_name(const struct native_image *image, const struct native_stub *stub)
{
    Elf64_Rela relocation;
    if (!native_plt_relocation(&image->plt, stub->slot, &relocation))
        return NULL;
    if (ELF64_R_TYPE(relocation.r_info) != R_X86_64_IRELATIVE)
        return native_plt_import_name(&image->plt, &relocation);
    const struct native_function *resolver =
        native_symbol_table_find(&image->table, (uint64_t)relocation.r_addend);
    if (!resolver || resolver->kind != FUNCTION_RESOLVER)
        return NULL;
    return native_symbol_table_name(&image->table, resolver);
}

static struct named_symbol stub_name(const struct native_image *image,
                                     const struct native_stub *stub)
{
    struct named_symbol symbol = {stub->start, stub->end, stub_target_name(image, stub), "@plt"};
    if (!native_file_is_unchanged(image->file))
        g_clear_pointer(&symbol.mangled, g_free);
    return symbol;
}

bool native_image_symbol(struct native_image *image, uint64_t address, struct native_symbol *symbol)
{
    if (!image->symbols_are_loaded)
        symbols_load(image);
    struct native_stub stub = {0};
    const struct native_function *function = native_symbol_table_find(&image->table, address);
    if (!function && !native_plt_find(&image->plt, address, &stub))
        return false;

    uint32_t *index = id_map_place(&image->index_by_start, function ? function->start : stub.start);
    if (*index == NO_ID) {
        *index = (uint32_t)image->symbols.count;
        vector_push(&image->symbols,
                    function ? function_name(image, function) : stub_name(image, &stub));
    }
    const struct named_symbol *named = &image->symbols.items[*index];
    if (!named->mangled || address >= named->end)
        return false;
    *symbol = (struct native_symbol){named->start, named->end, *index};
    return true;
}

char *native_image_symbol_name(struct native_image *image, uint32_t index)
{
    g_assert(index < image->symbols.count);
    const struct named_symbol *symbol = &image->symbols.items[index];
    g_autofree char *name = demangle(symbol->mangled);
    return g_strconcat(name, symbol->suffix, NULL);
}

static const GElf_Shdr *text_of(struct native_image *image)
{
    if (image->text.sh_type == SHT_NULL)
        image->text = native_file_section(image->file, ".text");
    return &image->text;
}

bool native_image_is_spin_lock(struct native_image *image, uint64_t address)
{
    return native_is_spin_lock(image->file, text_of(image), address);
}

int32_t native_image_frame_depth(struct native_image *image, uint64_t address)
{
    const GElf_Shdr *text = text_of(image);
    uint64_t start = native_unwind_functions(image->file, address).last;
    uint8_t code[NATIVE_PROLOG_BYTES];
    size_t size = MIN(sizeof code, address - start);
    bool is_read = native_file_read(image->file, text, start - text->sh_addr, code, size);
    return is_read ? native_prolog_depth((struct bytes){code, size}) : -1;
}

static void frames_load(struct native_image *image)
{
    image->frames_are_loaded = true;
    // Given no such section, libdw would read the whole file into memory.
    if (native_file_section(image->file, ".eh_frame").sh_size == 0)
        return;
    image->frames = dwarf_getcfi_elf(image->file->elf); // which copies all that it will need
    if (!native_file_is_unchanged(image->file))
        g_clear_pointer(&image->frames, dwarf_cfi_end);
}

struct unwind_rule native_image_unwind_rule(struct native_image *image, uint64_t address)
{
    if (!image->frames_are_loaded)
        frames_load(image);
    struct unwind_rule rule = {UNWIND_UNKNOWN};
    if (image->frames)
        rule = native_unwind_rule(image->frames, address);
    // The dynamic linker's first few instructions have no rule that says they are the root.
    GElf_Ehdr header;
    if (rule.kind == UNWIND_UNKNOWN && gelf_getehdr(image->file->elf, &header) &&
        header.e_entry != 0 && address - header.e_entry < ENTRY_CODE_BYTES)
        rule.kind = UNWIND_ROOT;
    return rule;
}
