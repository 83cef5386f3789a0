#include "analysis/heap/type_frames.h"

#include "analysis/heap/type_names.h"

// Of the usual namespace at the start of `text`, or 0.
static size_t namespace_length(const char *text)
{
    static const char *const namespaces[] = {
        "System.Collections.Generic.",
        "System.Collections.Concurrent.",
        "System.Collections.ObjectModel.",
        "System.Collections.",
        "System.Threading.",
        "System.",
    };
    for (size_t i = 0; *text == 'S' && i < G_N_ELEMENTS(namespaces); i++) {
        if (strncmp(text, namespaces[i], strlen(namespaces[i])) == 0)
            return strlen(namespaces[i]);
    }
    return 0;
}

static void drop_namespaces(char *name)
{
    char *out = name;
    for (const char *at = name; *at;) {
        bool starts_name = out == name || strchr("<[(, ", out[-1]);
        size_t skipped = starts_name ? namespace_length(at) : 0;
        if (skipped > 0)
            at += skipped;
        else
            *out++ = *at++;
    }
    *out = '\0';
}

name_id heap_type_frame_name(const struct heap_type *type, struct stack_table *table)
{
    if (!type->module)
        return stack_table_plain_name(table, type->name, FRAME_LABEL);
    g_autofree char *name = g_strdup(type->name);
    drop_namespaces(name);
    return stack_table_code_name(table, type->module, name, FRAME_MANAGED);
}

char *heap_frame_of_type_name(const char *name)
{
    const char *type = type_name_without_module(name);
    g_autofree char *module = g_strndup(name, type > name ? (size_t)(type - name) - 1 : 0);
    struct stack_table table = {0};
    name_id id = heap_type_frame_name(&(struct heap_type){type, .module = module}, &table);
    const char *text = table.names.items[id].short_name;
    char *frame = g_strdup(*module ? text : type_name_without_module(text));
    stack_table_deinit(&table);
    return frame;
}
