#include "model/code_catalog.h"

#include "base/cursor.h"
#include "base/text.h"

void code_catalog_deinit(struct code_catalog *catalog)
{
    intern_table_deinit(&catalog->methods);
    intern_table_deinit(&catalog->texts);
    for (size_t i = 0; i < catalog->mappings.count; i++)
        code_map_deinit(&catalog->mappings.items[i].symbols);
    vector_deinit(&catalog->mappings);
    vector_deinit(&catalog->scratch);
}

enum mapping_kind mapping_kind_of(const char *path, uint64_t start)
{
    if (strcmp(path, MAPPING_NAME_LABELS) == 0)
        return MAPPING_LABELS;
    if (start > INT64_MAX)
        return MAPPING_KERNEL;
    if (g_str_has_prefix(path, MAPPING_NAME_JIT))
        return MAPPING_JIT;
    return g_str_has_suffix(path, ".dll") ? MAPPING_MANAGED : MAPPING_NATIVE;
}

uint32_t code_catalog_add_method(struct code_catalog *catalog,
                                 const struct clr_method_fields *method)
{
    // The three strings follow one another in the payload, each with its terminator.
    const uint8_t *first = method->MethodNamespace.text.data;
    struct bytes last = method->MethodSignature.text;
    catalog->scratch.count = 0;
    buffer_put_unsigned(&catalog->scratch, method->ModuleID.number, 8);
    buffer_put(&catalog->scratch, (struct bytes){first, last.data + last.size + 2 - first});
    return intern_bytes(&catalog->methods, buffer_bytes(&catalog->scratch));
}

uint64_t code_catalog_method_module(const struct code_catalog *catalog, uint32_t method)
{
    struct cursor in = cursor_over(catalog->methods.values.items[method]);
    return cursor_u64(&in);
}

char *code_catalog_method_name(const struct code_catalog *catalog, uint32_t method,
                               struct arena *arena)
{
    struct cursor in = cursor_over(catalog->methods.values.items[method]);
    cursor_u64(&in);
    struct bytes type = cursor_utf16z(&in);
    struct bytes name = cursor_utf16z(&in);
    return managed_method_name(type, name, cursor_utf16z(&in), arena);
}

char *managed_method_name(struct bytes type, struct bytes name, struct bytes signature,
                          struct arena *arena)
{
    // A signature starts with the return type, which names leave out.
    struct cursor arguments = cursor_over(signature);
    for (struct cursor ahead = arguments; ahead.left > 0 && cursor_u16(&ahead) != '(';)
        arguments = ahead;

    g_auto(byte_buffer) text = {0};
    vector_reserve(&text, type.size + 2 + name.size + arguments.left);
    buffer_put(&text, type);
    buffer_put_unsigned(&text, '.', 2);
    buffer_put(&text, name);
    buffer_put(&text, cursor_slice(&arguments, arguments.left));
    return text_from_utf16(arena, buffer_bytes(&text));
}
