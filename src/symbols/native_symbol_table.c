#include "symbols/native_symbol_table.h"

#include "symbols/native_alias.h"

static enum native_binding binding_of(const Elf64_Sym *symbol)
{
    switch (ELF64_ST_BIND(symbol->st_info)) {
    case STB_LOCAL:
        return BINDING_LOCAL;
    case STB_WEAK:
        return BINDING_WEAK;
    default:
        return BINDING_GLOBAL;
    }
}

// `is_complete` says that the table lists private functions too.
static void table_add(struct native_symbol_table *table, const Elf64_Sym *symbol, bool is_complete)
{
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || symbol->st_name == 0 ||
        symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE)
        return;
    GElf_Shdr section = native_file_section_at(table->file, symbol->st_shndx);
    uint64_t offset = symbol->st_value - section.sh_addr;
    if (!(section.sh_flags & SHF_EXECINSTR) || offset >= section.sh_size ||
        symbol->st_size > section.sh_size - offset)
        return;

    struct native_function function = {
        .start = symbol->st_value,
        .end = symbol->st_value + symbol->st_size,
        .name_offset = symbol->st_name,
        .kind = type == STT_GNU_IFUNC ? FUNCTION_RESOLVER : FUNCTION_SIZED,
        .binding = binding_of(symbol),
    };
    if (symbol->st_size == 0) {
        // Among exports alone, any byte after the first may belong to a private function.
        function.kind = FUNCTION_LABEL;
        function.end = is_complete ? section.sh_addr + section.sh_size : function.start + 1;
    }
    if (function.end > function.start)
        vector_push(&table->functions, function);
}

static int function_compare(const void *left, const void *right)
{
    const struct native_function *a = left, *b = right;
    if (a->start != b->start)
        return compare_values(a->start, b->start);
    if ((a->kind == FUNCTION_LABEL) != (b->kind == FUNCTION_LABEL))
        return compare_values(a->kind, b->kind);
    if (a->end != b->end)
        return compare_values(b->end, a->end);
    return compare_values(a->kind, b->kind);
}

// A label ends at the next symbol. What starts inside a sized function is a part of it.
static void table_remove_overlaps(struct native_symbol_table *table)
{
    struct native_function *functions = table->functions.items;
    size_t kept = 0, first_alias = 0;
    for (size_t i = 0; i < table->functions.count; i++) {
        struct native_function next = functions[i], last = functions[first_alias];
        bool is_alias = kept > 0 && next.start == last.start && next.end == last.end;
        if (kept > 0 && !is_alias && next.start < last.end) {
            if (last.kind != FUNCTION_LABEL || next.start == last.start)
                continue;
            for (size_t alias = first_alias; alias < kept; alias++)
                functions[alias].end = next.start;
        }
        if (!is_alias)
            first_alias = kept;
        functions[kept++] = next;
    }
    table->functions.count = kept;
}

void native_symbol_table_init(struct native_symbol_table *table, const struct native_file *file,
                              const GElf_Shdr *section)
{
    *table = (struct native_symbol_table){
        .file = file,
        .strings = native_file_section_at(file, section->sh_link),
    };
    Elf64_Sym block[1024];
    size_t count = 0;
    for (uint64_t first = 0;
         (count = native_file_read_items(file, section, first, sizeof *block, block, sizeof block));
         first += count) {
        for (size_t i = 0; i < count; i++)
            table_add(table, &block[i], section->sh_type == SHT_SYMTAB);
    }
    vector_sort(&table->functions, function_compare);
    table_remove_overlaps(table);
}

void native_symbol_table_deinit(struct native_symbol_table *table)
{
    vector_deinit(&table->functions);
}

// Among aliases this gives the first, which is of the preferred kind.
const struct native_function *native_symbol_table_find(const struct native_symbol_table *table,
                                                       uint64_t address)
{
    size_t low = 0, high = table->functions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->functions.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == table->functions.count || table->functions.items[low].start > address)
        return NULL;
    return &table->functions.items[low];
}

char *native_symbol_table_name(const struct native_symbol_table *table,
                               const struct native_function *function)
{
    const struct native_function *end = table->functions.items + table->functions.count;
    g_autofree char *best = NULL;
    enum native_binding best_binding = BINDING_LOCAL;
    for (const struct native_function *alias = function;
         alias < end && alias->start == function->start && alias->kind == function->kind; alias++) {
        g_autofree char *name =
            native_file_read_name(table->file, &table->strings, alias->name_offset);
        if (name && (!best || native_alias_is_better((struct native_alias){name, alias->binding},
                                                     (struct native_alias){best, best_binding}))) {
            g_free(best);
            best = g_steal_pointer(&name);
            best_binding = alias->binding;
        }
    }
    return native_file_is_unchanged(table->file) ? g_steal_pointer(&best) : NULL;
}
