#include "query/heap_path_values.h"

#include "analysis/heap/heap_tree.h"
#include "base/text.h"

struct value path_steps_value(const step_list *steps, const struct type_names *names,
                              struct arena *arena)
{
    static const char *const members[] = {"name", "id", "repeats", "is_mixed"};
    struct value list = list_value(arena, steps->count);
    for (size_t i = 0; i < steps->count; i++) {
        const struct path_step *step = &steps->items[i];
        const struct value values[G_N_ELEMENTS(members)] = {
            text_value(type_names_text(names, step->name)),
            integer_value(step->node),
            integer_value(step->repeats),
            {VALUE_BOOLEAN, .integer = step->is_mixed},
        };
        struct value record = list.group->items[i] = record_value(arena, G_N_ELEMENTS(members));
        memcpy(record.group->items, values, sizeof values);
        memcpy((void *)record.group->names, (const void *)members, sizeof members);
    }
    return list;
}

struct value path_names_value(const step_list *steps, const struct type_names *names,
                              struct arena *arena)
{
    struct value list = list_value(arena, steps->count);
    for (size_t i = 0; i < steps->count; i++)
        list.group->items[i] = text_value(type_names_text(names, steps->items[i].name));
    return list;
}

const char *count_text(double count, struct arena *arena)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%.0f", count);
    text_group_thousands(text);
    return arena_text(arena, text->str);
}

static const char *repeats_text(const struct path_step *step, struct arena *arena)
{
    if (step->repeats == 1 && !step->is_mixed)
        return "";
    return arena_printf(arena, "×%s%s", count_text(step->repeats, arena),
                        step->is_mixed ? " mixed" : "");
}

const char *path_text(const step_list *steps, const struct type_names *names, struct arena *arena)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < steps->count; i++) {
        const char *repeats = repeats_text(&steps->items[i], arena);
        g_string_append_printf(text, "%s%s%s%s", i > 0 ? " → " : "",
                               type_names_text(names, steps->items[i].name), *repeats ? " " : "",
                               repeats);
    }
    return arena_text(arena, text->str);
}

struct result *path_show(struct result *result, const char *title, const step_list *steps,
                         const struct type_names *names, size_t most_steps)
{
    bool has_repeats = false;
    for (size_t i = 0; i < steps->count; i++)
        has_repeats |= steps->items[i].repeats > 1;
    const struct column columns[] = {{"name", "Path from the root", COLUMN_FRAME},
                                     {"id", "Id", COLUMN_ID},
                                     {"repeats", has_repeats ? "Times" : NULL, COLUMN_TEXT}};
    struct result *part = result_add_part(result, NULL, title);
    result_add_columns(part, columns, G_N_ELEMENTS(columns));
    part->main_column = 0;
    if (steps->count == 0)
        result_add_row(part, text_value(NOT_REACHABLE), UNDEFINED, text_value(""));
    for (size_t i = 0; i < steps->count; i++) {
        if (i == 1 && steps->count > most_steps) {
            size_t skipped = steps->count - most_steps + 1;
            result_add_row(part, text_value(arena_printf(&part->arena, "… %zu more", skipped)),
                           UNDEFINED, text_value(""));
            i += skipped;
        }
        const struct path_step *step = &steps->items[i];
        result_add_row(part, text_value(type_names_text(names, step->name)),
                       integer_value(step->node), text_value(repeats_text(step, &part->arena)));
    }
    return part;
}
