#include "symbols/kernel_symbols.h"

#include "base/buffer.h"
#include "symbols/native_alias.h"

#include <stdio.h>

enum {
    FUNCTION_LIMIT_BYTES = 128 << 10,
    PAGE_BYTES = 4096
};

// What is not a function has no name here, and only ends the function before it.
enum {
    NO_NAME = 0
};

struct kernel_symbol {
    uint64_t start;
    uint32_t name_offset;
    uint32_t size : 30;
    enum native_binding binding : 2;
};

struct kernel_symbols {
    VECTOR(struct kernel_symbol) entries;
    VECTOR(struct kernel_symbol) aliases; // the names that lost to another
    byte_buffer names;
};

// The padding before a function, and the linker's marks at the ends of sections.
static bool is_marker(const char *name)
{
    static const char *const marks[] = {"_text", "_stext", "_etext", "_sinittext", "_einittext"};
    if (name[0] != '_')
        return false;
    if (name[1] == '_')
        return g_str_has_prefix(name, "__pfx_") || g_str_has_prefix(name, "__cfi_") ||
               g_str_has_suffix(name, "_text_start") || g_str_has_suffix(name, "_text_end");
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (g_str_equal(name, marks[i]))
            return true;
    }
    return false;
}

// A line is "ADDRESS TYPE NAME", then a tab and "[MODULE]" outside the core. Types are as in nm(1).
static void line_read(struct kernel_symbols *symbols, char *line)
{
    char *rest = NULL;
    struct kernel_symbol symbol = {.start = strtoull(line, &rest, 16)};
    if (rest == line || rest[0] != ' ' || rest[1] == '\0' || rest[2] != ' ')
        return;
    char type = rest[1], *name = rest + 3;
    size_t length = strcspn(name, "\t\n");
    name[length] = '\0';
    if (strchr("TtWw", type) && length > 0 && !is_marker(name)) {
        symbol.name_offset = (uint32_t)symbols->names.count;
        symbol.binding = type == 'T' ? BINDING_GLOBAL : type == 't' ? BINDING_LOCAL : BINDING_WEAK;
        buffer_put(&symbols->names, (struct bytes){(const uint8_t *)name, length + 1});
    }
    vector_push(&symbols->entries, symbol);
}

static bool file_read(struct kernel_symbols *symbols, const char *path, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_errno(error, "cannot open %s", path);
    char buffer[16 << 10]; // stdio would read a file in /proc 1 KB at a time
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0)
        line_read(symbols, line);
    bool is_whole = !ferror(file) || fail_errno(error, "cannot read %s", path);
    free(line);
    fclose(file);
    return is_whole;
}

static int symbol_compare(const void *left, const void *right)
{
    const struct kernel_symbol *a = left, *b = right;
    return compare_values(a->start, b->start);
}

static struct native_alias alias_of(const struct kernel_symbols *symbols,
                                    struct kernel_symbol symbol)
{
    return (struct native_alias){(const char *)symbols->names.items + symbol.name_offset,
                                 symbol.binding};
}

// Leaves one sized entry for each function, under its best name.
static void entries_reduce(struct kernel_symbols *symbols)
{
    struct kernel_symbol *entries = symbols->entries.items;
    size_t count = symbols->entries.count, kept = 0;
    for (size_t next = 0; next < count;) {
        struct kernel_symbol best = entries[next++];
        for (; next < count && entries[next].start == best.start; next++) {
            struct kernel_symbol other = entries[next];
            if (best.name_offset == NO_NAME ||
                (other.name_offset != NO_NAME &&
                 native_alias_is_better(alias_of(symbols, other), alias_of(symbols, best)))) {
                other = best;
                best = entries[next];
            }
            if (other.name_offset != NO_NAME)
                vector_push(&symbols->aliases, other);
        }
        uint64_t gap = next < count ? entries[next].start - best.start : UINT64_MAX;
        best.size = gap <= FUNCTION_LIMIT_BYTES ? gap : PAGE_BYTES - best.start % PAGE_BYTES;
        if (best.name_offset != NO_NAME)
            entries[kept++] = best;
    }
    symbols->entries.count = kept;
}

static bool symbols_load(struct kernel_symbols *symbols, const char *path, GError **error)
{
    vector_push(&symbols->names, '\0'); // at NO_NAME
    if (!file_read(symbols, path, error))
        return false;
    vector_sort(&symbols->entries, symbol_compare);
    if (symbols->entries.count > 0 && symbols->entries.items[symbols->entries.count - 1].start == 0)
        return fail_with(error,
                         "%s shows every address as 0: reading them takes root or CAP_SYSLOG, "
                         "and kernel.kptr_restrict below 2",
                         path);
    entries_reduce(symbols);
    return symbols->entries.count > 0 || fail_with(error, "%s lists no functions", path);
}

bool kernel_symbols_open(const char *path, struct kernel_symbols **symbols, GError **error)
{
    struct kernel_symbols *opened = g_new0(struct kernel_symbols, 1);
    if (!symbols_load(opened, path, error)) {
        kernel_symbols_free(opened);
        return false;
    }
    *symbols = opened;
    return true;
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
    if (!symbols)
        return;
    vector_deinit(&symbols->entries);
    vector_deinit(&symbols->aliases);
    buffer_deinit(&symbols->names);
    g_free(symbols);
}

static int address_compare(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct kernel_symbol *symbol = item;
    return address < symbol->start ? -1 : address - symbol->start >= symbol->size;
}

bool kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address,
                         struct native_symbol *symbol)
{
    const struct kernel_symbol *found = bsearch(
        &address, symbols->entries.items, symbols->entries.count, sizeof *found, address_compare);
    if (!found)
        return false;
    *symbol = (struct native_symbol){found->start, found->start + found->size,
                                     (uint32_t)(found - symbols->entries.items)};
    return true;
}

const char *kernel_symbols_name(const struct kernel_symbols *symbols, uint32_t index)
{
    g_assert(index < symbols->entries.count);
    return alias_of(symbols, symbols->entries.items[index]).name;
}

uint64_t kernel_symbols_locate(const struct kernel_symbols *symbols, const char *name,
                               uint64_t size)
{
    uint64_t start = 0, least_miss = UINT64_MAX;
    size_t count = symbols->entries.count;
    for (size_t i = 0; i < count + symbols->aliases.count && least_miss > 0; i++) {
        struct kernel_symbol entry =
            i < count ? symbols->entries.items[i] : symbols->aliases.items[i - count];
        struct native_symbol function;
        if (strcmp(alias_of(symbols, entry).name, name) != 0 ||
            !kernel_symbols_find(symbols, entry.start, &function))
            continue;
        uint64_t own_size = function.end - function.start;
        uint64_t miss = MAX(own_size, size) - MIN(own_size, size);
        if (miss < least_miss) {
            least_miss = miss;
            start = entry.start;
        }
    }
    return start;
}
