// The `counters` view. One scan sums up each series; a second streams the points, if they are asked
// for.
#include "analysis/stacks/pattern.h"
#include "base/near_names.h"
#include "query/common.h"
#include "query/counters_tables.h"

enum {
    BRIEF_ROWS = 100
};

enum counters_answer {
    ANSWER_SERIES,
    ANSWER_POINTS
};

static void counters_free(void *state)
{
    struct counters *self = state;
    counter_reader_deinit(&self->reader);
    vector_deinit(&self->rows);
    g_free(self);
}

static void point_sum(void *state, const struct counter_point *point)
{
    struct counters *self = state;
    vector_extend_to(&self->rows, point->series + 1);
    if (counters_cover(self, point))
        series_totals_add(&self->rows.items[point->series].totals,
                          self->reader.series.items[point->series].kind, point, self->span);
}

static void row_name(struct series_row *row, const struct counter_series *series,
                     struct arena *arena)
{
    row->series = series;
    row->label =
        *series->tags ? arena_printf(arena, "%s{%s}", series->name, series->tags) : series->name;
    if (series->instance > 1)
        row->label = arena_printf(arena, "%s #%u", row->label, series->instance);
    row->unit =
        series->kind == SERIES_RATE ? arena_printf(arena, "%s/s", series->unit) : series->unit;
}

// Marks the rows that one --counter matches.
static bool rows_match(struct counters *self, const char *text, GError **error)
{
    g_autoptr(pattern) wanted = NULL;
    if (!pattern_new(text, &wanted, error))
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool has_match = false;
    for (size_t i = 0; i < self->rows.count; i++) {
        struct series_row *row = &self->rows.items[i];
        g_autofree char *whole = g_strconcat(row->series->source, "/", row->label, NULL);
        bool is_match = false;
        if (!pattern_match(wanted, whole, &is_match, error))
            return false;
        row->is_chosen |= is_match;
        has_match |= is_match;
        g_ptr_array_add(names, (void *)row->series->name);
        g_ptr_array_add(names, (void *)row->series->source);
    }
    if (has_match || names->len == 0)
        return true;
    g_autofree char *near = near_names(text, names);
    return fail_with(error, "no counter matches '%s'; the nearest in the trace are %s", text, near);
}

static bool rows_choose(struct counters *self, const struct query *query, struct result *result,
                        GError **error)
{
    const struct trace *trace = self->trace;
    const bool *threads = NULL;
    if (!query_threads(query, trace, result, &threads, error))
        return false;
    self->processes = arena_new(&result->arena, bool, trace->processes.count);
    for (size_t i = 0; i < trace->threads.count; i++)
        self->processes[trace->threads.items[i].process] |= !threads || threads[i];

    for (size_t i = 0; i < self->rows.count; i++) {
        row_name(&self->rows.items[i], &self->reader.series.items[i], &result->arena);
        self->rows.items[i].is_chosen = !query_text(query, "counter");
    }
    for (size_t i = 0; i < query->arguments.count; i++) {
        const struct argument *argument = &query->arguments.items[i];
        if (strcmp(argument->parameter->name, "counter") == 0 &&
            !rows_match(self, argument->text, error))
            return false;
    }
    for (size_t i = 0; i < self->rows.count; i++) {
        struct series_row *row = &self->rows.items[i];
        row->is_chosen &= self->processes[row->series->process] && row->totals.point_count > 0;
        self->point_count += row->is_chosen ? row->totals.point_count : 0;
    }
    return true;
}

static void quality_describe(const struct counters *self, struct result *result)
{
    static const struct {
        unsigned flag;
        const char *sentence;
    } troubles[] = {
        {METRICS_HIT_SERIES_LIMIT,
         "Some metrics are missing: a process reached its MaxTimeSeries."},
        {METRICS_HIT_HISTOGRAM_LIMIT,
         "Some histograms are missing: a process reached its MaxHistograms."},
        {METRICS_HAD_ERROR,
         "Some metrics may be missing: reading them threw an exception, which `perfglass events "
         "--event 'System.Diagnostics.Metrics/*Error'` shows."},
        {METRICS_HAD_RIVAL, "Some metrics may be missing: another tool was reading them too, and a "
                            "process serves only one set of settings."},
    };
    unsigned flags = 0;
    for (size_t i = 0; i < self->reader.troubles.count; i++)
        flags |= self->processes[i] ? self->reader.troubles.items[i] : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++)
        result_add_note(result, flags & troubles[i].flag ? troubles[i].sentence : NULL);
    result->quality.undecoded_events = integer_value(self->reader.unread_count);
    if (self->rows.count == 0)
        result->quality.not_recorded =
            "The trace has no counters. `perfglass run` records the runtime's once a second, and "
            "`--counters NAME` those of an EventSource or a meter.";
    else if (self->point_count == 0)
        result_add_note(result, "No point passes the selection.");
}

static struct choice answer_choice(size_t index)
{
    static const struct choice choices[] = {
        [ANSWER_SERIES] = {"series", "a row for each counter; the default for text"},
        [ANSWER_POINTS] = {"points", "a row for each reading; the default for JSON and CSV"},
        {NULL},
    };
    return choices[index];
}

static bool check(const struct query *query, GError **error)
{
    if (query_text(query, "thread"))
        return fail_usage(error, "counters belong to processes, so --thread does not apply");
    for (size_t i = 0; i < query->arguments.count; i++) {
        const struct argument *argument = &query->arguments.items[i];
        g_autoptr(pattern) wanted = NULL;
        if (strcmp(argument->parameter->name, "counter") == 0 &&
            !pattern_new(argument->text, &wanted, error))
            return false;
    }
    return true;
}

static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    struct counters *self = result->state = g_new(struct counters, 1);
    *self = (struct counters){trace, query_range(query), .reader = {trace, point_sum, self}};
    result->free_state = counters_free;
    if (!trace_catalogue(trace, error))
        return false;
    self->span = (struct time_range){fmax(self->range.from_ns, 0),
                                     fmin(self->range.to_ns, (double)trace->duration_ns)};
    if (!counter_reader_scan(&self->reader, trace, error) ||
        !rows_choose(self, query, result, error))
        return false;

    bool wants_points =
        query_number(query, "view", query->is_brief ? ANSWER_SERIES : ANSWER_POINTS) ==
        ANSWER_POINTS;
    struct result *table = wants_points ? result_add_part(result, "series", NULL) : result;
    counters_show_series(self, table);
    result->title = "Counters";
    bool is_recorded = self->rows.count > 0;
    result_add_fact(result, "series_count", "Series", COLUMN_COUNT,
                    is_recorded ? integer_value(table->row_count) : NOT_RECORDED);
    result_add_fact(result, "points", "Points", COLUMN_COUNT,
                    is_recorded ? integer_value(self->point_count) : NOT_RECORDED);
    result_add_selection(result, query);
    quality_describe(self, result);

    size_t top = query_top(query, BRIEF_ROWS);
    if (!wants_points) {
        result_set_row_count(result, result->row_count, top);
        return true;
    }
    counters_show_points(self, top, result);
    return true;
}

const struct view counters_view = {
    .name = "counters",
    .summary = "Show EventCounters and System.Diagnostics.Metrics over time",
    .details = "A pattern is searched for in Source/name{tags}. A rate is given for each second,\n"
               "and its Sum is all that was added up to its last point. To record counters\n"
               "besides the runtime's, use `perfglass run --counters NAME`.\n",
    .parameters =
        (const struct parameter[]){
            {"counter", PARAMETER_TEXT, "PATTERN", "Only these counters; may be repeated", NULL,
             true, 'c'},
            {"view", PARAMETER_CHOICE, "VIEW", "What a row is", answer_choice},
            {NULL},
        },
    .check = check,
    .run = run,
};
