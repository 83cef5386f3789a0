#include "query/timeline.h"

enum {
    DEFAULT_BUCKETS = 60
};

static const struct column columns[] = {
    {"track", "", COLUMN_SECTION},
    {"name", "Name", COLUMN_TEXT},
    {"source", NULL, COLUMN_TEXT},
    {"pid", "PID", COLUMN_ID, 1},
    {"tid", NULL, COLUMN_ID},
    {"time_ms", NULL, COLUMN_TIME},
    {"total", "Total", COLUMN_MEASURE, 2},
    {"total_unit", "", COLUMN_TEXT, 2},
    {"peak", "Peak", COLUMN_MEASURE},
    {"unit", "Unit", COLUMN_TEXT},
    {"values", "Over time", COLUMN_CHART},
};

bool timeline_select(struct timeline *timeline, GError **error)
{
    const struct query *query = timeline->query;
    timeline->buckets = buckets_cut(query_range(query), timeline->trace->duration_ns,
                                    (size_t)query_number(query, "buckets", DEFAULT_BUCKETS));
    return timeline->selection.processes ||
           query_selection(query, timeline->trace, timeline->result, &timeline->selection, error);
}

void timeline_add_columns(struct result *result)
{
    result_add_columns(result, columns, G_N_ELEMENTS(columns));
    result->main_column = result_column(result, "values");
}

static struct value text_copy(struct result *result, const char *text)
{
    return text ? text_value(arena_text(&result->arena, text)) : UNDEFINED;
}

// A counter's own figures may be too small for a fixed number of decimals.
static struct value figure(double number)
{
    return isfinite(number) && fabs(number) < 0.001 && number != 0 ? real_value(number)
                                                                   : number_value(number);
}

void timeline_add_series(struct timeline *timeline, struct series series)
{
    struct result *result = timeline->result;
    size_t count = timeline->buckets.count;
    struct value values = series.values ? list_value(&result->arena, count) : UNDEFINED;
    double peak = NAN;
    for (size_t i = 0; series.values && i < count; i++) {
        values.group->items[i] = figure(series.values[i]);
        peak = fmax(peak, series.values[i]);
    }
    result_add_row(result, text_value(timeline->track), text_copy(result, series.name),
                   text_copy(result, series.source),
                   series.process ? integer_value(series.process->pid) : UNDEFINED,
                   series.thread ? integer_value(series.thread->tid) : UNDEFINED,
                   series.time_ns ? ms_value(*series.time_ns) : UNDEFINED,
                   series.total.kind == VALUE_NOT_RECORDED ? UNDEFINED : series.total,
                   text_copy(result, series.total_unit), figure(peak),
                   text_copy(result, series.unit), values);
    if (series.thread)
        result->columns.items[result_column(result, "tid")].title = "TID";
    if (series.time_ns)
        result->columns.items[result_column(result, "time_ms")].title = "At ms";
}

size_t timeline_limit(struct timeline *timeline, size_t count, size_t brief_count)
{
    size_t shown = MIN(count, query_top(timeline->query, brief_count) ?: SIZE_MAX);
    timeline->result->hidden_count += count - shown;
    return shown;
}

double *timeline_sums(const struct timeline *timeline, size_t series_count, struct result *notes)
{
    return arena_new(&notes->arena, double, (series_count * timeline->buckets.count) + 1);
}

void timeline_scale(const struct timeline *timeline, double *sums, double factor,
                    const struct time_span *recorded)
{
    const struct buckets *buckets = &timeline->buckets;
    struct time_span span =
        recorded ? *recorded : (struct time_span){0, timeline->trace->duration_ns};
    for (size_t i = 0; i < buckets->count; i++) {
        bool is_outside = buckets_start_ns(buckets, i) >= (double)span.to_ns ||
                          buckets_start_ns(buckets, i + 1) <= (double)span.from_ns;
        sums[i] = is_outside && sums[i] == 0 ? NAN : sums[i] * factor;
    }
}
