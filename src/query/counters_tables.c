#include "query/counters_tables.h"

#include <inttypes.h>

static const char *const kind_names[] = {"gauge", "rate", "mean", "histogram"};

static const struct column series_columns[] = {
    {"group", "", COLUMN_SECTION},
    {"pid", NULL, COLUMN_ID},
    {"source", NULL, COLUMN_TEXT},
    {"name", NULL, COLUMN_TEXT},
    {"tags", NULL, COLUMN_TEXT},
    {"instance", NULL, COLUMN_ID},
    {"kind", "Kind", COLUMN_TEXT, 5},
    {"unit", "Unit", COLUMN_TEXT},
    {"description", NULL, COLUMN_TEXT},
    {"points", NULL, COLUMN_COUNT},
    {"first_ms", NULL, COLUMN_TIME},
    {"last_ms", NULL, COLUMN_TIME},
    {"mean", "Mean", COLUMN_MEASURE},
    {"min", "Min", COLUMN_MEASURE, 3},
    {"max", "Max", COLUMN_MEASURE},
    {"last", "Last", COLUMN_MEASURE, 4},
    {"worst_p99", "Worst p99", COLUMN_MEASURE},
    {"count", "Count", COLUMN_MEASURE, 2},
    {"sum", "Sum", COLUMN_MEASURE},
    {"trend", "Trend", COLUMN_CHART, 1},
    {"label", "Counter", COLUMN_FIELD},
};

static const struct column point_columns[] = {
    {"time_ms", "Time ms", COLUMN_TIME},
    {"pid", "PID", COLUMN_ID, 1},
    {"source", "Source", COLUMN_TEXT, 3},
    {"name", NULL, COLUMN_TEXT},
    {"tags", NULL, COLUMN_TEXT},
    {"instance", NULL, COLUMN_ID},
    {"kind", NULL, COLUMN_TEXT},
    {"unit", "Unit", COLUMN_TEXT},
    {"interval_ms", "Interval ms", COLUMN_MS, 4},
    {"value", "Value", COLUMN_MEASURE},
    {"count", "Count", COLUMN_MEASURE, 2},
    {"sum", "Sum", COLUMN_MEASURE, 2},
    {"min", "Min", COLUMN_MEASURE},
    {"max", "Max", COLUMN_MEASURE},
    {"p50", "p50", COLUMN_MEASURE},
    {"p95", "p95", COLUMN_MEASURE},
    {"p99", "p99", COLUMN_MEASURE},
    {"label", "Counter", COLUMN_FIELD},
};

static struct value figure(double number)
{
    return isnan(number) ? UNDEFINED : real_value(number);
}

// A gauge's one reading in an interval has no count, sum or spread worth showing.
static struct value figure_unless_gauge(const struct series_row *row, double number)
{
    return figure(row->series->kind == SERIES_GAUGE ? NAN : number);
}

// pid, source, name, tags, instance, kind and unit
#define NAMING_VALUES(self, row)                                                                   \
    integer_value((self)->trace->processes.items[(row)->series->process].pid),                     \
        text_value((row)->series->source), text_value((row)->series->name),                        \
        text_value((row)->series->tags), integer_value((row)->series->instance),                   \
        text_value(kind_names[(row)->series->kind]), text_value((row)->unit)

static bool is_listed(const struct counters *self, const struct counter_point *point)
{
    return point->series < self->rows.count && self->rows.items[point->series].is_chosen &&
           counters_cover(self, point);
}

static void point_describe(const struct counters *self, const struct counter_point *point,
                           struct value *out)
{
    const struct series_row *row = &self->rows.items[point->series];
    const struct value values[G_N_ELEMENTS(point_columns)] = {
        ms_value(point->time_ns),
        NAMING_VALUES(self, row),
        number_value(point->interval_ms),
        figure(point->value),
        figure_unless_gauge(row, point->count),
        figure_unless_gauge(row, point->sum),
        figure_unless_gauge(row, point->min),
        figure_unless_gauge(row, point->max),
        figure(point->percentiles[P50]),
        figure(point->percentiles[P95]),
        figure(point->percentiles[P99]),
        text_value(row->label)};
    memcpy(out, values, sizeof values);
}

static void point_read(const void *state, size_t row, struct value *values)
{
    const struct counters *self = state;
    point_describe(self, self->listed.items[row], values);
}

static void point_send(void *state, const struct counter_point *point)
{
    struct counters *self = state;
    if (self->rows_left == 0 || !is_listed(self, point))
        return;
    struct value values[G_N_ELEMENTS(point_columns)];
    point_describe(self, point, values);
    self->rows_left = self->sink.take(self->sink.state, values) ? self->rows_left - 1 : 0;
}

static bool points_stream(struct result *result, struct row_sink sink, GError **error)
{
    struct counters *self = result->state;
    self->sink = sink;
    g_auto(counter_reader) reader = {self->trace, point_send, self};
    return self->point_count == 0 || counter_reader_scan(&reader, self->trace, error);
}

static void series_row_add(const struct counters *self, const struct series_row *row,
                           struct result *table)
{
    const struct series_totals *totals = &row->totals;
    const struct process *process = &self->trace->processes.items[row->series->process];
    result_add_row(
        table,
        text_value(arena_printf(&table->arena, "%s in %s (%" PRIu64 ")", row->series->source,
                                process->name ?: "process", process->pid)),
        NAMING_VALUES(self, row), text_value(row->series->description),
        integer_value(totals->point_count), ms_value(totals->first_ns), ms_value(totals->last_ns),
        figure(series_totals_mean(totals)), figure(totals->min), figure(totals->max),
        figure(totals->last), figure(totals->worst_p99), figure_unless_gauge(row, totals->count),
        figure_unless_gauge(row, totals->sum),
        text_value(series_totals_trend(totals, &table->arena)), text_value(row->label));
}

// People are spared the columns that no chosen kind of series fills.
static void empty_columns_hide(const struct counters *self, bool is_of_points, struct result *table)
{
    static const struct {
        const char *name;
        unsigned kinds;
    } needs[] = {
        {"count", 1 << SERIES_MEAN | 1 << SERIES_HISTOGRAM},
        {"sum", ~(1U << SERIES_GAUGE)},
        {"worst_p99", 1 << SERIES_HISTOGRAM},
        {"p50", 1 << SERIES_HISTOGRAM},
        {"p95", 1 << SERIES_HISTOGRAM},
        {"p99", 1 << SERIES_HISTOGRAM},
    };
    unsigned kinds = 0;
    for (size_t i = 0; i < self->rows.count; i++)
        kinds |= (unsigned)self->rows.items[i].is_chosen << self->rows.items[i].series->kind;
    for (size_t i = 0; i < table->columns.count; i++) {
        struct column *column = &table->columns.items[i];
        bool is_spread = strcmp(column->name, "min") == 0 || strcmp(column->name, "max") == 0;
        if (is_spread && !(kinds & (is_of_points ? 1U << SERIES_MEAN : ~(1U << SERIES_HISTOGRAM))))
            column->title = NULL;
        for (size_t k = 0; k < G_N_ELEMENTS(needs); k++) {
            if (strcmp(column->name, needs[k].name) == 0 && !(kinds & needs[k].kinds))
                column->title = NULL;
        }
    }
    table->main_column = result_column(table, "label");
}

void counters_show_series(const struct counters *self, struct result *table)
{
    result_add_columns(table, series_columns, G_N_ELEMENTS(series_columns));
    for (size_t i = 0; i < self->wanted.count; i++) {
        if (self->wanted.items[i]->is_chosen)
            series_row_add(self, self->wanted.items[i], table);
    }
    empty_columns_hide(self, false, table);
}

void counters_show_points(struct counters *self, size_t top, struct result *result)
{
    self->rows_left = top > 0 ? MIN(top, self->point_count) : self->point_count;
    result->hidden_count = self->point_count - self->rows_left;
    for (size_t i = 0; self->log && i < self->log->points.count; i++) {
        if (is_listed(self, &self->log->points.items[i]))
            vector_push(&self->listed, &self->log->points.items[i]);
    }
    if (self->log) {
        result->read_row = point_read;
        result->row_count = self->rows_left;
    } else {
        result->stream_rows = points_stream;
    }
    result_add_columns(result, point_columns, G_N_ELEMENTS(point_columns));
    empty_columns_hide(self, true, result);
}
