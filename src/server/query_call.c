// A question to a view, and some rows of its result as an Answer or as CSV.
#include "export/data_output.h"
#include "query/shell_command.h"
#include "server/answer.h"
#include "server/calls.h"
#include "server/json_writer.h"
#include "server/kept_result.h"

enum {
    ROW_LIMIT = 1000000, // of one answer, which is held in memory whole
    ARGUMENT_LIMIT = 1000,
};

typedef struct question {
    struct served_file *file;
    struct query *query;
    struct excerpt_bounds bounds;
} question;

static void question_deinit(struct question *self)
{
    query_free(self->query);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(question, question_deinit)

static bool arguments_read(struct query *query, json_t *arguments, GError **error)
{
    if (!json_is_array(arguments) || json_array_size(arguments) > ARGUMENT_LIMIT)
        return fail_usage(error, "args is a list of at most %d options", ARGUMENT_LIMIT);
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *name, *text;
        if (json_unpack(json_array_get(arguments, i), "[ss!]", &name, &text) != 0)
            return fail_usage(error, "an option is a name and a value, both of them text");
        if (!query_set(query, name, text, error))
            return false;
    }
    return query_check(query, error);
}

static bool columns_read(struct question *self, json_t *columns, GError **error)
{
    size_t count = json_array_size(columns);
    const char **names = arena_new(&self->query->arena, const char *, count + 1);
    bool is_valid = json_is_array(columns);
    for (size_t i = 0; i < count; i++) {
        names[i] = json_string_value(json_array_get(columns, i));
        is_valid &= names[i] != NULL;
    }
    self->bounds.columns = names;
    return is_valid || fail_usage(error, "columns is a list of names");
}

static bool count_read(const struct call *call, const char *name, size_t *count, GError **error)
{
    double number = 0;
    if (!call_unpack(call, error, "{s:F}", name, &number))
        return false;
    if (number < 0 || number != floor(number))
        return fail_usage(error, "%s is a whole number, 0 or more", name);
    *count = number < (double)SIZE_MAX ? (size_t)number : SIZE_MAX;
    return true;
}

static bool earlier_read(struct query *query, struct call *call, json_t *indexes, GError **error)
{
    size_t count = json_array_size(indexes);
    if (indexes && (!json_is_array(indexes) || count > ARGUMENT_LIMIT))
        return fail_usage(error, "earlier is a list of at most %d files", ARGUMENT_LIMIT);
    if (!query_check_file_count(query, count + 1, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        json_t *index = json_array_get(indexes, i);
        struct served_file *file = NULL;
        if (!json_is_number(index))
            return fail_usage(error, "a file is given by its number");
        if (!call_file_at(call, json_number_value(index), &file, error) ||
            !served_file_precede(file, query, &call->watch, error))
            return false;
    }
    return true;
}

static bool question_read(struct question *self, struct call *call, GError **error)
{
    const char *name = NULL;
    json_t *arguments = NULL, *columns = NULL, *earlier = NULL;
    if (!call_file(call, &self->file, error) ||
        !call_unpack(call, error, "{s:s, s:o, s?o, s?o}", "view", &name, "args", &arguments,
                     "columns", &columns, "earlier", &earlier))
        return false;
    const struct view *view = view_find(name);
    if (!view)
        return fail_usage(error, "there is no view '%s'", name);
    self->query = query_new(view);
    return count_read(call, "offset", &self->bounds.offset, error) &&
           count_read(call, "limit", &self->bounds.limit, error) &&
           (!columns || columns_read(self, columns, error)) &&
           arguments_read(self->query, arguments, error) &&
           earlier_read(self->query, call, earlier, error);
}

static void csv_put(byte_buffer *out, const struct answer *answer)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream || !print_csv(answer->excerpt, stream, NULL) || ferror(stream) ||
        fclose(stream) != 0)
        g_error("cannot allocate memory for CSV");
    put_plain(out, "{");
    put_text_member(out, "csv", text);
    put_plain(out, "}");
    free(text);
}

static bool respond(struct call *call, void (*put)(byte_buffer *out, const struct answer *answer),
                    byte_buffer *out, GError **error)
{
    g_auto(question) asked = {0};
    g_autoptr(memo_entry) entry = NULL;
    if (!question_read(&asked, call, error) ||
        !served_file_ask(asked.file, asked.query, &call->watch, &entry, error) ||
        !watch_check(&call->watch, error))
        return false;
    g_autofree char *command = shell_command(asked.query, asked.file->path);

    const struct result *whole = kept_result_lock(entry);
    g_autoptr(result) excerpt = excerpt_new(whole, asked.bounds);
    bool fits = excerpt->row_count <= ROW_LIMIT;
    if (fits)
        put(out,
            &(struct answer){whole, excerpt, asked.bounds.offset == 0, command, call->start_us});
    kept_result_unlock(entry);
    return fits || fail_usage(error, "that is more than %d rows; get them with: %s --format csv",
                              ROW_LIMIT, command);
}

bool query_call(struct call *call, byte_buffer *out, GError **error)
{
    return respond(call, answer_put, out, error);
}

bool csv_call(struct call *call, byte_buffer *out, GError **error)
{
    return respond(call, csv_put, out, error);
}
