#include "server/excerpt.h"

struct excerpt {
    const struct result *whole;
    size_t offset;
    size_t *columns; // indexes in the whole
    size_t column_count;
    struct value *row; // of the whole
};

static void read_row(const void *state, size_t row, struct value *values)
{
    const struct excerpt *excerpt = state;
    result_read_row(excerpt->whole, excerpt->offset + row, excerpt->row);
    for (size_t i = 0; i < excerpt->column_count; i++)
        values[i] = excerpt->row[excerpt->columns[i]];
}

struct result *excerpt_new(const struct result *whole, struct excerpt_bounds bounds)
{
    struct result *table = result_new();
    struct excerpt *excerpt = table->state = arena_new(&table->arena, struct excerpt, 1);
    *excerpt = (struct excerpt){
        .whole = whole,
        .offset = MIN(bounds.offset, whole->row_count),
        .columns = arena_new(&table->arena, size_t, whole->columns.count),
        .row = arena_new(&table->arena, struct value, whole->columns.count),
    };
    for (size_t i = 0; i < whole->columns.count; i++) {
        if (bounds.columns && !g_strv_contains(bounds.columns, whole->columns.items[i].name))
            continue;
        if (i == whole->main_column)
            table->main_column = excerpt->column_count;
        excerpt->columns[excerpt->column_count++] = i;
        result_add_columns(table, &whole->columns.items[i], 1);
    }
    table->row_count = MIN(bounds.limit, whole->row_count - excerpt->offset);
    table->read_row = read_row;
    return table;
}
