#include "model/stack_table.h"

#include "base/text.h"

void stack_table_deinit(struct stack_table *table)
{
    vector_deinit(&table->names);
    vector_deinit(&table->frames);
    vector_deinit(&table->stacks);
    intern_table_deinit(&table->long_names);
    id_map_deinit(&table->frame_by_name);
    id_map_deinit(&table->stack_by_parts);
}

static name_id add_name(struct stack_table *table, const char *text, size_t folder_length,
                        enum frame_kind kind, bool is_unnamed)
{
    name_id name = intern_text(&table->long_names, text);
    if (name == table->names.count) {
        const char *kept = interned_text(&table->long_names, name);
        vector_push(&table->names,
                    (struct frame_name){kept, kept + folder_length, kind, is_unnamed});
    }
    return name;
}

static size_t length_without_extension(const char *path)
{
    size_t length = strlen(path);
    const char *extension = path + length - MIN(length, 4);
    bool is_dropped =
        g_ascii_strcasecmp(extension, ".dll") == 0 || g_ascii_strcasecmp(extension, ".exe") == 0;
    if (!is_dropped)
        return length;
    // "X.ni.dll" is assembly X, precompiled.
    bool is_native_image = length >= 7 && g_ascii_strncasecmp(extension - 3, ".ni", 3) == 0;
    return length - (is_native_image ? 7 : 4);
}

name_id stack_table_code_name(struct stack_table *table, const char *module_path,
                              const char *function, enum frame_kind kind)
{
    const char *module = module_path && *module_path ? module_path : "?";
    g_autoptr(GString) text = g_string_new_len(module, (gssize)length_without_extension(module));
    g_string_append_c(text, '!');
    g_string_append(text, function ? function : "?");
    return add_name(table, text->str, text_file_name(module) - module, kind, !function);
}

name_id stack_table_plain_name(struct stack_table *table, const char *text, enum frame_kind kind)
{
    return add_name(table, text, 0, kind, false);
}

frame_id stack_table_add_frame(struct stack_table *table, name_id name, uint64_t address)
{
    vector_push(&table->frames, (struct frame){address, name});
    return (frame_id)table->frames.count - 1;
}

frame_id stack_table_frame_of_name(struct stack_table *table, name_id name)
{
    uint32_t *frame = id_map_place(&table->frame_by_name, name);
    if (*frame == NO_ID)
        *frame = stack_table_add_frame(table, name, 0);
    return *frame;
}

stack_id stack_table_join(struct stack_table *table, stack_id caller, frame_id frame)
{
    uint32_t *stack = id_map_place(&table->stack_by_parts, id_pair(caller, frame));
    if (*stack == NO_ID)
        *stack = stack_table_push(table, caller, frame);
    return *stack;
}

stack_id stack_table_graft(struct stack_table *table, stack_id caller, stack_id stack,
                           stack_id above)
{
    VECTOR(frame_id) frames = {0};
    for (; stack != above; stack = stack_table_caller(table, stack))
        vector_push(&frames, table->stacks.items[stack].frame);
    while (frames.count > 0)
        caller = stack_table_join(table, caller, frames.items[--frames.count]);
    vector_deinit(&frames);
    return caller;
}

frame_id stack_table_label(struct stack_table *table, const char *text)
{
    return stack_table_frame_of_name(table, stack_table_plain_name(table, text, FRAME_LABEL));
}

bool frame_name_is_in(const struct frame_name *name, const char *const *prefixes)
{
    const char *bang = strchr(name->short_name, '!');
    for (; bang && *prefixes; prefixes++) {
        if (g_str_has_prefix(bang + 1, *prefixes))
            return true;
    }
    return false;
}
