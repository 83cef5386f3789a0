#include "query/result.h"

#include "base/radix_sort.h"

enum {
    MANY_ROWS = 2000
};

struct result *result_new(void)
{
    struct result *made = g_new0(struct result, 1);
    made->quality.broken_percent = made->quality.unnamed_percent = UNDEFINED;
    made->main_column = NO_COLUMN;
    return made;
}

// NOLINTNEXTLINE(misc-no-recursion): parts have no parts
void result_free(struct result *result)
{
    if (!result)
        return;
    if (result->free_state)
        result->free_state(result->state);
    for (size_t i = 0; i < result->parts.count; i++)
        result_free(result->parts.items[i].table);
    memo_entries_deinit(&result->held);
    vector_deinit(&result->parts);
    vector_deinit(&result->added);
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

struct result *result_add_part(struct result *result, const char *name, const char *title)
{
    struct result *table = result_new();
    table->title = title;
    vector_push(&result->parts, (struct result_part){name, table});
    return table;
}

void result_add_values(struct result *result, const struct value *values, size_t count)
{
    g_assert(count <= result->columns.count);
    for (size_t i = 0; i < result->columns.count; i++)
        vector_push(&result->added, i < count ? values[i] : NOT_RECORDED);
    result->row_count++;
}

void result_read_row(const struct result *result, size_t row, struct value *values)
{
    size_t index = result->order ? result->order[row] : row, count = result->columns.count;
    if (result->read_row)
        result->read_row(result->state, index, values);
    else
        memcpy(values, result->added.items + index * count, count * sizeof *values);
}

bool result_each_row(struct result *result, struct row_sink sink, GError **error)
{
    if (result->stream_rows)
        return result->stream_rows(result, sink, error);
    g_autofree struct value *values = g_new(struct value, result->columns.count);
    for (size_t row = 0; row < result->row_count; row++) {
        result_read_row(result, row, values);
        if (!sink.take(sink.state, values))
            break;
    }
    return true;
}

void result_copy_row(struct result *result, const struct value *values)
{
    for (size_t i = 0; i < result->columns.count; i++)
        vector_push(&result->added, value_copy(&result->arena, values[i]));
    result->row_count++;
}

static bool collect_row(void *result, const struct value *values)
{
    result_copy_row(result, values);
    return true;
}

bool result_collect(struct result *result, GError **error)
{
    bool is_done = !result->stream_rows ||
                   result->stream_rows(result, (struct row_sink){collect_row, result}, error);
    result->stream_rows = NULL;
    return is_done;
}

struct sorting {
    const struct value *keys;
    int direction;
};

static int compare_rows(const void *left, const void *right, void *state)
{
    const struct sorting *sorting = state;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    struct value x = sorting->keys[a], y = sorting->keys[b];
    bool has_x = value_has_order(x), has_y = value_has_order(y);
    int order = has_x && has_y ? sorting->direction * value_compare(x, y) : has_y - has_x;
    return order ?: compare_values(a, b);
}

static void order_by_comparing(const struct result *result, size_t column, bool descends,
                               size_t *order)
{
    g_autofree struct value *values = g_new(struct value, result->columns.count);
    g_autofree struct value *keys = g_new(struct value, result->row_count);
    for (size_t row = 0; row < result->row_count; row++) {
        result_read_row(result, row, values);
        keys[row] = values[column];
        order[row] = row;
    }
    if (result->row_count > 1)
        qsort_r(order, result->row_count, sizeof *order, compare_rows,
                &(struct sorting){keys, descends ? -1 : 1});
}

// The same, several times faster. False unless a double holds each value exactly.
static bool order_by_radix(const struct result *result, size_t column, bool descends, size_t *order)
{
    g_autofree struct value *values = g_new(struct value, result->columns.count);
    g_autofree struct keyed_index *keys = g_new(struct keyed_index, result->row_count);
    for (size_t row = 0; row < result->row_count; row++) {
        result_read_row(result, row, values);
        keys[row] = (struct keyed_index){UINT64_MAX, row};
        if (!value_has_order(values[column]))
            continue;
        long double number =
            values[column].kind == VALUE_TEXT ? NAN : value_magnitude(values[column]);
        if (number != (double)number)
            return false;
        keys[row].key = radix_key_of((double)(descends ? -number : number));
    }
    radix_sort(keys, result->row_count);
    for (size_t row = 0; row < result->row_count; row++)
        order[row] = keys[row].index;
    return true;
}

void result_sort(struct result *result, size_t column, bool is_reversed)
{
    enum column_type type = result->columns.items[column].type;
    bool descends = (type >= COLUMN_COUNT && type != COLUMN_TIME) != is_reversed;
    size_t *order = arena_new(&result->arena, size_t, result->row_count);
    result->order = NULL;
    if (result->row_count < MANY_ROWS || !order_by_radix(result, column, descends, order))
        order_by_comparing(result, column, descends, order);
    result->order = order;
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

struct value result_fact(const struct result *result, const char *name)
{
    for (size_t i = 0; i < result->summary.count; i++) {
        if (strcmp(result->summary.items[i].column.name, name) == 0)
            return result->summary.items[i].value;
    }
    return NOT_RECORDED;
}

size_t result_column(const struct result *result, const char *name)
{
    for (size_t i = 0; i < result->columns.count; i++) {
        if (strcmp(result->columns.items[i].name, name) == 0)
            return i;
    }
    g_assert_not_reached();
}
