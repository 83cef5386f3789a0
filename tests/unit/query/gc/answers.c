#include "answers.h"

#include "unit.h"

struct result *view_answer(struct gc_builder *builder, const char *view, const char *arguments)
{
    g_autoptr(query) question = query_new(view_find(view));
    g_auto(GStrv) words = g_strsplit_set(arguments, " =", 0);
    for (char **word = words; *word; word += 2)
        assert_true(query_set(question, word[0], word[1], NULL));
    struct result *result = NULL;
    assert_true(query_check(question, NULL));
    assert_true(query_run(question, gc_built_trace(builder), &result, NULL));
    return result;
}

struct value cell(const struct result *table, size_t row, const char *column)
{
    assert_true(row < table->row_count);
    g_autofree struct value *values = g_new(struct value, table->columns.count);
    result_read_row(table, row, values);
    return values[result_column(table, column)];
}

struct value fact(const struct result *result, const char *name)
{
    for (size_t i = 0; i < result->summary.count; i++) {
        if (strcmp(result->summary.items[i].column.name, name) == 0)
            return result->summary.items[i].value;
    }
    g_error("there is no fact %s", name);
}

const struct result *part(const struct result *result, const char *name)
{
    for (size_t i = 0; i < result->parts.count; i++) {
        if (g_strcmp0(result->parts.items[i].name, name) == 0)
            return result->parts.items[i].table;
    }
    g_error("there is no part %s", name);
}

double number(struct value value)
{
    assert_true(value.kind == VALUE_INTEGER || value.kind == VALUE_NUMBER);
    return value.kind == VALUE_INTEGER ? (double)value.integer : value.number;
}

bool has_note(const struct result *result, const char *words)
{
    for (size_t i = 0; i < result->quality.notes.count; i++) {
        if (strstr(result->quality.notes.items[i], words))
            return true;
    }
    return false;
}

bool is_close(double found, double expected)
{
    if (fabs(found - expected) < 1e-6)
        return true;
    print_error("found %.9g, expected %.9g\n", found, expected);
    return false;
}
