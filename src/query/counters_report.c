#include "query/counters_report.h"

#include "analysis/stacks/pattern.h"
#include "base/near_names.h"

static void log_free(void *value)
{
    struct counter_log *log = value;
    counter_reader_deinit(&log->reader);
    vector_deinit(&log->points);
    g_free(log);
}

static void point_keep(void *state, const struct counter_point *point)
{
    vector_push(&((struct counter_log *)state)->points, *point);
}

static bool log_build(const void *input G_GNUC_UNUSED, struct trace *trace, void **value,
                      size_t *size_bytes, GError **error)
{
    struct counter_log *log = *value = g_new(struct counter_log, 1);
    *log = (struct counter_log){{trace, point_keep, log}};
    bool is_read = counter_reader_scan(&log->reader, trace, error);
    *size_bytes = log->points.count * sizeof *log->points.items;
    return is_read;
}

static int compare_series(const void *left, const void *right)
{
    const struct counter_series *a = (*(const struct series_row *const *)left)->series;
    const struct counter_series *b = (*(const struct series_row *const *)right)->series;
    return compare_values(a->process, b->process) ?: strcmp(a->source, b->source) ?: strcmp(a->name, b->name) ?: strcmp(a->tags, b->tags) ?: compare_values(a, b);
}

static void counters_free(void *state)
{
    struct counters *self = state;
    counter_reader_deinit(&self->own_reader);
    vector_deinit(&self->wanted);
    vector_deinit(&self->listed);
    vector_deinit(&self->rows);
    g_free(self);
}

static void point_sum(void *state, const struct counter_point *point)
{
    struct counters *self = state;
    vector_extend_to(&self->rows, point->series + 1);
    if (counters_cover(self, point))
        series_totals_add(&self->rows.items[point->series].totals,
                          self->reader->series.items[point->series].kind, point, self->span);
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
        row->is_wanted |= is_match;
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
    struct selection selection;
    if (!query_selection(query, self->trace, result, &selection, error))
        return false;
    self->processes = selection.processes;

    for (size_t i = 0; i < self->rows.count; i++) {
        row_name(&self->rows.items[i], &self->reader->series.items[i], &result->arena);
        self->rows.items[i].is_wanted = !query_text(query, "counter");
    }
    for (size_t i = 0; i < query->arguments.count; i++) {
        const struct argument *argument = &query->arguments.items[i];
        if (strcmp(argument->parameter->name, "counter") == 0 &&
            !rows_match(self, argument->text, error))
            return false;
    }
    for (size_t i = 0; i < self->rows.count; i++) {
        struct series_row *row = &self->rows.items[i];
        row->is_wanted &= self->processes[row->series->process];
        row->is_chosen = row->is_wanted && row->totals.point_count > 0;
        self->point_count += row->is_chosen ? row->totals.point_count : 0;
        if (row->is_wanted)
            vector_push(&self->wanted, row);
    }
    vector_sort(&self->wanted, compare_series);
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
    for (size_t i = 0; i < self->reader->troubles.count; i++)
        flags |= self->processes[i] ? self->reader->troubles.items[i] : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++)
        result_add_note(result, flags & troubles[i].flag ? troubles[i].sentence : NULL);
    result->quality.undecoded_events = integer_value(self->reader->unread_count);
    if (self->rows.count == 0)
        result->quality.not_recorded =
            "The trace has no counters. `perfglass run` records the runtime's once a second, and "
            "`--counters NAME` those of an EventSource or a meter.";
}

bool query_check_counters(const struct query *query, GError **error)
{
    for (size_t i = 0; i < query->arguments.count; i++) {
        const struct argument *argument = &query->arguments.items[i];
        g_autoptr(pattern) wanted = NULL;
        if (strcmp(argument->parameter->name, "counter") == 0 &&
            !pattern_new(argument->text, &wanted, error))
            return false;
    }
    return true;
}

bool counters_build(const struct query *query, struct trace *trace, bool keeps_points,
                    struct result *result, struct counters **built, GError **error)
{
    static const struct memo_kind logs = {"counters", log_build, log_free};
    struct counters *self = *built = result->state = g_new(struct counters, 1);
    *self = (struct counters){trace, query_range(query), .own_reader = {trace, point_sum, self}};
    result->free_state = counters_free;
    if (keeps_points ? !(self->log = query_recall(query, &logs, "", NULL, trace, result, error))
                     : !trace_catalogue(trace, error))
        return false;
    self->reader = self->log ? &self->log->reader : &self->own_reader;
    self->span = (struct time_range){fmax(self->range.from_ns, 0),
                                     fmin(self->range.to_ns, (double)trace->duration_ns)};
    for (size_t i = 0; self->log && i < self->log->points.count; i++)
        point_sum(self, &self->log->points.items[i]);
    if ((!self->log && !counter_reader_scan(&self->own_reader, trace, error)) ||
        !rows_choose(self, query, result, error))
        return false;
    quality_describe(self, result);
    return true;
}
