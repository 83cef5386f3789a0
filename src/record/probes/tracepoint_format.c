#include "record/probes/tracepoint_format.h"

#include "base/near_names.h"
#include "record/kernel/tracepoint.h"

void tracepoint_format_deinit(struct tracepoint_format *format)
{
    vector_deinit(&format->fields);
    arena_deinit(&format->arena);
}

static uint32_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? (uint32_t)g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;
}

static bool is_number_size(uint32_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

// Only its C type tells the size of an element of an array without a length. Others show as bytes.
static uint32_t element_size_of(const char *type)
{
    static const struct {
        const char *word;
        uint32_t size;
    } words[] = {{"*", 8}, {"64", 8},   {"32", 4},    {"16", 2},
                 {"8", 1}, {"long", 8}, {"short", 2}, {"int", 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strstr(type, words[i].word))
            return words[i].size;
    }
    return 1;
}

// Such as "char comm[16]" or "__data_loc char[] path".
static void declaration_read(char *declaration, struct arena *arena, struct tracepoint_field *field)
{
    char *bracket = g_str_has_suffix(declaration, "]") ? strrchr(declaration, '[') : NULL;
    uint32_t count = bracket ? number_after(bracket, "[") : 0;
    if (bracket)
        *bracket = '\0';
    char *name = declaration + strlen(declaration);
    while (name > declaration && (g_ascii_isalnum(name[-1]) || name[-1] == '_'))
        name--;
    field->name = arena_text(arena, name);
    *name = '\0';

    const char *type = declaration;
    field->storage = strstr(type, "__data_loc")  ? STORED_AT_OFFSET
                     : strstr(type, "__rel_loc") ? STORED_AT_DISTANCE
                     : field->size == 0          ? STORED_TO_END
                                                 : STORED_IN_PLACE;
    bool is_in_place = field->storage == STORED_IN_PLACE;
    field->is_array = bracket || !is_in_place || !is_number_size(field->size);
    field->is_text =
        field->is_array && strstr(type, "char") && !strstr(type, "signed") && !strchr(type, '*');
    field->element_size = !field->is_array           ? field->size
                          : is_in_place && count > 0 ? field->size / count
                                                     : element_size_of(type);
    if (!is_number_size(field->element_size))
        field->element_size = 1;
}

void tracepoint_format_parse(struct tracepoint_format *format, const char *text)
{
    format->id = number_after(text, "\nID:");
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        char *end = strchr(*line, ';');
        if (!g_str_has_prefix(*line, "\tfield:") || !end)
            continue;
        struct tracepoint_field field = {.offset = number_after(end, "offset:"),
                                         .size = number_after(end, "size:"),
                                         .is_signed = number_after(end, "signed:")};
        *end = '\0';
        declaration_read(*line + strlen("\tfield:"), &format->arena, &field);
        if (!g_str_has_prefix(field.name, "common_"))
            vector_push(&format->fields, field);
    }
}

bool tracepoint_format_load(struct tracepoint_format *format, const char *name)
{
    g_autofree char *path = g_strdelimit(g_strdup_printf("events/%s/format", name), ":", '/');
    g_autofree char *text = strpbrk(name, "./") ? NULL : tracefs_read(path);
    if (text)
        tracepoint_format_parse(format, text);
    return format->id != 0;
}

bool tracepoint_refuse(const char *name, const char *wish, GError **error)
{
    g_autofree char *listed = tracefs_read("available_events");
    if (!listed)
        return fail_with(error,
                         "--kernel-events %s needs the kernel's tracepoints, and "
                         "/sys/kernel/tracing cannot be read; run as root, and in a container "
                         "mount tracefs there",
                         wish);
    if (strcmp(name, wish) != 0)
        return fail_with(error,
                         "--kernel-events %s needs the tracepoint %s, which this kernel lacks",
                         wish, name);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(listed), "\n", 0);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **line = lines; *line; line++)
        g_ptr_array_add(names, *line);
    g_autofree char *near = near_names(name, names);
    return fail_usage(error, "this kernel has no tracepoint '%s'; the nearest are %s", name, near);
}

struct bytes tracepoint_field_bytes(const struct tracepoint_field *field, struct bytes raw)
{
    struct cursor in = cursor_over(raw);
    cursor_skip(&in, field->offset);
    uint64_t size = field->storage == STORED_TO_END ? in.left : field->size;
    if (field->storage == STORED_AT_OFFSET || field->storage == STORED_AT_DISTANCE) {
        uint16_t offset = cursor_u16(&in);
        size = cursor_u16(&in);
        if (field->storage == STORED_AT_OFFSET)
            in = cursor_over(raw);
        cursor_skip(&in, offset);
    }
    struct bytes bytes = cursor_slice(&in, size);
    if (field->is_text && bytes.size > 0)
        bytes.size = strnlen((const char *)bytes.data, bytes.size);
    return bytes;
}

struct bytes tracepoint_bytes(const struct tracepoint_format *format, const char *name,
                              struct bytes raw)
{
    for (size_t i = 0; i < format->fields.count; i++) {
        if (strcmp(format->fields.items[i].name, name) == 0)
            return tracepoint_field_bytes(&format->fields.items[i], raw);
    }
    return (struct bytes){raw.data, 0};
}

uint64_t tracepoint_number(const struct tracepoint_format *format, const char *name,
                           struct bytes raw)
{
    struct cursor in = cursor_over(tracepoint_bytes(format, name, raw));
    return in.left > 0 ? cursor_unsigned(&in, MIN(in.left, sizeof(uint64_t))) : 0;
}
