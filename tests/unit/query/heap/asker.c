#include "asker.h"

struct asker asker_begin(struct heap_graph *graph, bool has_memo)
{
    return (struct asker){trace_of_heap(graph), has_memo ? memo_new(SIZE_MAX) : NULL};
}

void asker_add_earlier(struct asker *asker, struct heap_graph *graph)
{
    struct earlier_trace file = {trace_of_heap(graph), asker->memo ? memo_new(SIZE_MAX) : NULL};
    vector_push(&asker->earlier, file);
}

static void forget(struct asker *asker)
{
    g_clear_pointer(&asker->result, result_free);
    g_clear_pointer(&asker->query, query_free);
    g_clear_error(&asker->error);
}

void asker_deinit(struct asker *asker)
{
    forget(asker);
    g_clear_pointer(&asker->memo, memo_free);
    for (size_t i = 0; i < asker->earlier.count; i++) {
        memo_free(asker->earlier.items[i].memo);
        trace_free(asker->earlier.items[i].trace);
    }
    vector_deinit(&asker->earlier);
    trace_free(asker->trace);
    arena_deinit(&asker->texts);
}

bool ask(struct asker *asker, const char *command)
{
    forget(asker);
    g_auto(GStrv) words = g_strsplit(command, " --", 0);
    asker->query = query_new(view_find(words[0]));
    asker->query->memo = asker->memo;
    asker->query->is_paged = asker->memo != NULL;
    for (size_t i = 0; i < asker->earlier.count; i++)
        query_add_earlier(asker->query, asker->earlier.items[i].trace,
                          asker->earlier.items[i].memo);
    for (char **word = words + 1; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, " ", 2);
        if (!query_set(asker->query, parts[0], parts[1] ?: "", &asker->error))
            return false;
    }
    return query_check(asker->query, &asker->error) &&
           query_run(asker->query, asker->trace, &asker->result, &asker->error);
}

// NOLINTNEXTLINE(misc-no-recursion): values nest only as deep as a view makes them
static void append_value(GString *text, struct value value)
{
    if (value.kind == VALUE_TEXT) {
        g_string_append(text, value.text);
    } else if (value.kind == VALUE_LIST || value.kind == VALUE_RECORD) {
        g_string_append_c(text, '(');
        for (size_t i = 0; i < value.group->count; i++)
            append_value(g_string_append(text, i > 0 ? ", " : ""), value.group->items[i]);
        g_string_append_c(text, ')');
    } else if (value.kind == VALUE_BOOLEAN) {
        g_string_append(text, value.integer ? "yes" : "no");
    } else if (value_has_order(value)) {
        g_string_append_printf(text, "%.12Lg", value_magnitude(value));
    } else {
        g_string_append_c(text, '-');
    }
}

const char *asked_rows(struct asker *asker, const char *command, const char *columns)
{
    if (!ask(asker, command))
        return arena_printf(&asker->texts, "error: %s", asker->error->message);
    g_auto(GStrv) names = g_strsplit(columns, " ", 0);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < asker->result->row_count; row++) {
        for (char **name = names; *name; name++) {
            g_string_append(text, name > names ? " " : row > 0 ? "; " : "");
            append_value(text, answer_cell(asker, row, *name));
        }
    }
    return arena_text(&asker->texts, text->str);
}

struct value answer_fact(const struct asker *asker, const char *name)
{
    return result_fact(asker->result, name);
}

struct value answer_cell(const struct asker *asker, size_t row, const char *column)
{
    g_autofree struct value *values = g_new(struct value, asker->result->columns.count);
    result_read_row(asker->result, row, values);
    return values[result_column(asker->result, column)];
}
