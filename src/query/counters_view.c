// The `counters` view. Without a memo, one scan sums up each series, and a second streams the
// points if they are asked for.
#include "query/counters_tables.h"

enum {
    BRIEF_ROWS = 100
};

enum counters_answer {
    ANSWER_SERIES,
    ANSWER_POINTS
};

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
    return query_check_counters(query, error);
}

static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    struct counters *self;
    if (!counters_build(query, trace, query->memo || query->is_paged, result, &self, error))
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
    if (is_recorded && self->point_count == 0)
        result_add_note(result, "No point passes the selection.");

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
            COUNTER_PARAMETER,
            {"view", PARAMETER_CHOICE, "VIEW", "What a row is", answer_choice},
            {NULL},
        },
    .check = check,
    .run = run,
};
