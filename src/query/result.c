#include "query/result.h"

struct result *result_new(void)
{
    struct result *made = g_new0(struct result, 1);
    made->quality.broken_percent = made->quality.unnamed_percent = UNDEFINED;
    return made;
}

void result_free(struct result *result)
{
    if (!result)
        return;
    if (result->free_state)
        result->free_state(result->state);
    vector_deinit(&result->quality.notes);
    vector_deinit(&result->summary);
    vector_deinit(&result->columns);
    arena_deinit(&result->arena);
    g_free(result);
}

void result_add_fact(struct result *result, const char *name, const char *title,
                     enum column_type type, struct value value)
{
    vector_push(&result->summary, (struct fact){{name, title, type}, value});
}

void result_add_columns(struct result *result, const struct column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vector_push(&result->columns, columns[i]);
}

void result_add_note(struct result *result, const char *sentence)
{
    if (sentence)
        vector_push(&result->quality.notes, arena_text(&result->arena, sentence));
}

void result_set_row_count(struct result *result, size_t count, size_t top)
{
    result->row_count = top > 0 ? MIN(count, top) : count;
    result->hidden_count = count - result->row_count;
}

size_t result_column(const struct result *result, const char *name)
{
    for (size_t i = 0; i < result->columns.count; i++) {
        if (strcmp(result->columns.items[i].name, name) == 0)
            return i;
    }
    g_assert_not_reached();
}
