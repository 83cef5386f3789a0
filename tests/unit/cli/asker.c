#include "asker.h"

#include "export/data_output.h"
#include "import/import.h"

#include "unit.h"

static void answer_free(void *answer)
{
    json_decref(answer);
}

struct asker asker_begin(struct trace *trace)
{
    assert_true(trace_catalogue(trace, NULL));
    return (struct asker){trace_ref(trace), memo_new(SIZE_MAX),
                          g_ptr_array_new_with_free_func(answer_free)};
}

struct asker asker_open(const char *path)
{
    g_autoptr(trace) opened = NULL;
    assert_true(import_open(path, &opened, NULL));
    return asker_begin(opened);
}

void asker_deinit(struct asker *asker)
{
    memo_free(asker->memo);
    trace_free(asker->trace);
    g_ptr_array_unref(asker->answers);
}

struct query *query_of(const char *words, struct memo *memo, bool is_paged)
{
    g_auto(GStrv) options = g_strsplit(words, " ", 0);
    struct query *query = query_new(view_find(options[0]));
    query->memo = memo;
    query->is_paged = is_paged;
    for (char **option = options + 1; *option; option++) {
        g_auto(GStrv) parts = g_strsplit(*option, "=", 2);
        assert_true(!*parts || query_set(query, parts[0], parts[1] ?: "", NULL));
    }
    assert_true(query_check(query, NULL));
    return query;
}

// A streamed answer gives its notes in another order.
static void notes_unorder(json_t *answer)
{
    json_t *quality = json_object_get(answer, "quality"),
           *notes = json_object_get(quality, "notes");
    json_t *set = json_object();
    for (size_t i = 0; i < json_array_size(notes); i++)
        json_object_set_new(set, json_string_value(json_array_get(notes, i)), json_true());
    json_object_set_new(quality, "notes", set);
}

static json_t *answer_of(struct asker *asker, const char *words, bool is_served)
{
    g_autoptr(query) question = query_of(words, is_served ? asker->memo : NULL, is_served);
    g_autoptr(result) found = NULL;
    g_autoptr(GError) error = NULL;
    if (!query_run(question, asker->trace, &found, &error))
        fail_msg("%s: %s", words, error->message);
    assert_true(!is_served || !found->stream_rows);
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    assert_true(print_json(found, out, NULL));
    fclose(out);
    json_t *answer = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    assert_non_null(answer);
    notes_unorder(answer);
    g_ptr_array_add(asker->answers, answer);
    return answer;
}

json_t *ask(struct asker *asker, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_t *answer = answer_of(asker, words, true);
    json_t *expected = answer_of(asker, words, false);
    if (!json_equal(answer, expected)) {
        json_dumpf(answer, stderr, JSON_SORT_KEYS);
        json_dumpf(expected, stderr, JSON_SORT_KEYS);
        fail_msg("the memo changes the answer to: %s", words);
    }
    return answer;
}

const char *random_range(struct asker *asker, GRand *random, double length_ms)
{
    // Whole numbers fall on events, and on the boundaries of buckets.
    double scale = g_rand_boolean(random) ? 1 : 1000;
    double a = round(g_rand_double_range(random, -0.1, 1.1) * length_ms * scale) / scale;
    double b = round(g_rand_double_range(random, -0.1, 1.1) * length_ms * scale) / scale;
    int shape = g_rand_int_range(random, 0, 6);
    json_t *text = shape == 0   ? json_string("")
                   : shape == 1 ? json_sprintf("from=%.3f", a)
                   : shape == 2 ? json_sprintf("to=%.3f", a)
                                : json_sprintf("from=%.3f to=%.3f", fmin(a, b), fmax(a, b));
    g_ptr_array_add(asker->answers, text);
    return json_string_value(text);
}

double summary_number(json_t *answer, const char *name)
{
    json_t *value = json_object_get(json_object_get(answer, "summary"), name);
    assert_non_null(value);
    return json_number_value(value);
}

double rows_sum(json_t *answer, const char *column)
{
    json_t *rows = json_object_get(answer, "rows");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        sum += json_number_value(json_object_get(json_array_get(rows, i), column));
    return sum;
}
