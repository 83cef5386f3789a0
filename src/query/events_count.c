// A row for each combination of values that events have.
#include "query/events_answers.h"

#include "base/intern.h"

enum {
    BRIEF_ROWS = 25
};

static const struct column columns[] = {
    {"count", "Count", COLUMN_COUNT},         {"percent", "%", COLUMN_PERCENT},
    {"first_ms", "First ms", COLUMN_TIME, 1}, {"last_ms", "Last ms", COLUMN_TIME, 1},
    {"sum", "Sum", COLUMN_MEASURE}, // only if one is asked for
};

struct tally {
    struct value *values; // by key
    uint64_t count;
    int64_t first_ns, last_ns;
    bool has_sum;
    long double sum; // which is exact for whole numbers of up to 64 bits
};

typedef struct counting {
    struct event_filter filter;
    const bool *threads;
    VECTOR(const struct event_key *) keys;
    const struct event_key *summed; // or NULL
    bool has_sum;
    int64_t bucket_ns;     // or 0
    struct value *values;  // of the current event
    byte_buffer signature; // likewise
    struct intern_table signatures;
    VECTOR(struct tally) tallies; // by signature
    uint64_t count;
    struct arena *arena;
} counting;

static void counting_deinit(struct counting *self)
{
    event_filter_deinit(&self->filter);
    vector_deinit(&self->keys);
    buffer_deinit(&self->signature);
    intern_table_deinit(&self->signatures);
    vector_deinit(&self->tallies);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(counting, counting_deinit)

// Bytes that are the same for values that read the same, whatever the types of their fields.
// NOLINTNEXTLINE(misc-no-recursion): values nest no deeper than layouts
static void signature_add(byte_buffer *out, struct value value)
{
    if (value.kind == VALUE_REAL && isnan(value.number))
        value.number = NAN;
    else if (value.kind == VALUE_REAL && fabs(value.number) < 1e15 &&
             value.number == rint(value.number))
        value = (struct value){VALUE_SIGNED, .signed_integer = (int64_t)value.number};
    if (value.kind == VALUE_SIGNED && value.signed_integer >= 0)
        value.kind = VALUE_INTEGER;

    vector_push(out, (uint8_t)value.kind);
    if (value.kind == VALUE_TEXT) {
        buffer_put(out, (struct bytes){(const uint8_t *)value.text, strlen(value.text) + 1});
    } else if (value.kind == VALUE_LIST || value.kind == VALUE_RECORD) {
        buffer_put_varuint(out, value.group->count);
        for (size_t i = 0; i < value.group->count; i++) {
            signature_add(out, text_value(value.group->names ? value.group->names[i] : NULL));
            signature_add(out, value.group->items[i]);
        }
    } else if (value.kind >= VALUE_INTEGER) {
        buffer_put_unsigned(out, value.integer, sizeof value.integer);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): values nest no deeper than layouts
static void sum_add(struct tally *tally, struct value value)
{
    for (size_t i = 0; value.kind == VALUE_LIST && i < value.group->count; i++)
        sum_add(tally, value.group->items[i]);
    if (value.kind >= VALUE_INTEGER && value.kind < VALUE_TEXT) {
        tally->has_sum = true;
        tally->sum += value_magnitude(value);
    }
}

static struct value sum_value(const struct tally *tally)
{
    bool is_whole = tally->sum >= 0 && tally->sum <= UINT64_MAX && tally->sum == rintl(tally->sum);
    return !tally->has_sum ? UNDEFINED
           : is_whole      ? integer_value((uint64_t)tally->sum)
                           : real_value((double)tally->sum);
}

static struct value key_value(struct counting *self, const struct event_key *key, int64_t time_ns)
{
    if (self->bucket_ns == 0 || key->property != PROPERTY_TIME)
        return event_key_value(key, &self->filter);
    int64_t past_ns = time_ns % self->bucket_ns;
    return real_value((double)(time_ns - past_ns - (past_ns < 0 ? self->bucket_ns : 0)) /
                      NS_PER_MS);
}

static void on_event(void *state, const struct event *event)
{
    struct counting *self = state;
    if ((self->threads && !self->threads[event->thread]) ||
        !event_filter_takes(&self->filter, event))
        return;
    self->signature.count = 0;
    for (size_t i = 0; i < self->keys.count; i++) {
        self->values[i] = key_value(self, self->keys.items[i], event->time_ns);
        signature_add(&self->signature, self->values[i]);
    }
    uint32_t index = intern_bytes(&self->signatures, buffer_bytes(&self->signature));
    if (index == self->tallies.count) {
        struct value *values = arena_new(self->arena, struct value, self->keys.count);
        for (size_t i = 0; i < self->keys.count; i++)
            values[i] = value_copy(self->arena, self->values[i]);
        vector_push(&self->tallies, (struct tally){values, 0, INT64_MAX, INT64_MIN});
    }
    struct tally *tally = &self->tallies.items[index];
    tally->count++;
    tally->first_ns = MIN(tally->first_ns, event->time_ns);
    tally->last_ns = MAX(tally->last_ns, event->time_ns);
    self->count++;
    if (self->summed)
        sum_add(tally, event_key_value(self->summed, &self->filter));
    self->has_sum |= tally->has_sum;
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    return event_filter_bind(&((struct counting *)state)->filter, type) ? on_event : NULL;
}

static int compare_earliest_first(const void *left, const void *right)
{
    return compare_values(((const struct tally *)left)->first_ns,
                          ((const struct tally *)right)->first_ns);
}

static void rows_add(struct counting *self, struct result *result)
{
    size_t first_key = G_N_ELEMENTS(columns) - !self->summed;
    result_add_columns(result, columns, first_key);
    for (size_t i = 0; i < self->keys.count; i++) {
        bool is_taken = false;
        for (size_t k = 0; k < first_key; k++)
            is_taken |= g_strcmp0(self->keys.items[i]->label, columns[k].name) == 0;
        result_add_key_column(result, self->keys.items[i], is_taken);
    }
    result->main_column = result->columns.count - 1;

    vector_sort(&self->tallies, compare_earliest_first);
    struct value *row = arena_new(&result->arena, struct value, result->columns.count);
    for (size_t i = 0; i < self->tallies.count; i++) {
        const struct tally *tally = &self->tallies.items[i];
        row[0] = integer_value(tally->count);
        row[1] = number_value(100.0 * (double)tally->count / (double)self->count);
        row[2] = ms_value(tally->first_ns);
        row[3] = ms_value(tally->last_ns);
        row[4] = sum_value(tally);
        memcpy(row + first_key, tally->values, self->keys.count * sizeof *row);
        result_add_values(result, row, result->columns.count);
    }
}

// A field sorts by the name that was typed for it, which may be "Count".
static bool rows_arrange(const struct counting *self, const struct query *query,
                         struct result *result, GError **error)
{
    const char *sort = query_text(query, "sort");
    for (size_t i = 0; sort && strcmp(sort, "count") != 0 && i < self->keys.count; i++) {
        if (g_ascii_strcasecmp(sort, self->keys.items[i]->text) == 0) {
            result_sort(result, result->columns.count - self->keys.count + i,
                        query_text(query, "reverse"));
            result_set_row_count(result, result->row_count, query_top(query, BRIEF_ROWS));
            return true;
        }
    }
    return query_arrange_rows(query, result, self->summed ? "sum" : "count", BRIEF_ROWS, error);
}

bool events_count(const struct query *query, struct trace *trace, struct result *result,
                  GError **error)
{
    g_auto(counting) self = {.arena = &result->arena};
    if (!query_event_filter(query, trace, &self.filter, error) ||
        !events_threads(query, trace, result, &self.threads, error))
        return false;
    g_auto(GStrv) items = query_items(query, "count-by");
    for (char **item = items; *item; item++) {
        if (!g_strv_contains((const char *const *)item + 1, *item))
            vector_push(&self.keys, event_filter_add_key(&self.filter, *item));
    }
    self.values = arena_new(&result->arena, struct value, self.keys.count);
    self.bucket_ns = llround(query_number(query, "bucket", 0) * NS_PER_MS);
    const char *summed = query_text(query, "sum");
    self.summed = summed ? event_filter_add_key(&self.filter, summed) : NULL;
    if (!event_filter_prepare(&self.filter, trace, error) ||
        !trace_scan(trace, &(struct event_subscriber){subscribe, &self}, error) ||
        !result_finish_events(result, query, &self.filter, self.count, error))
        return false;
    if (summed && self.count > 0 && !self.has_sum)
        return fail_with(error, "%s is not a number in any of these events", summed);

    result->title = "Events by value";
    result_add_fact(result, "values", "Values", COLUMN_COUNT, integer_value(self.tallies.count));
    if (summed)
        result_add_fact(result, "sum_of", "Sum of", COLUMN_TEXT,
                        text_value(arena_text(&result->arena, self.summed->label ?: summed)));
    rows_add(&self, result);
    return rows_arrange(&self, query, result, error);
}
