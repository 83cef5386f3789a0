// The `gc` view: why and for how long the garbage collector paused each process.
#include "query/gc_report.h"

enum {
    BRIEF_PAUSES = 10,
    BRIEF_PART_ROWS = 5,
    BRIEF_ROWS = 40,
};

static const struct gc_table {
    struct choice choice;
    const char *title;
    const char *order;     // the column to sort by, or NULL for the order of making
    enum gc_aspect aspect; // of the table of collections, or else
    gc_table_filler *fill; // with the name of its part in the summary
    const char *part;
    bool (*is_recorded)(const struct gc_report *report); // or NULL, if collections tell it
    const char *if_not_recorded, *if_empty;
} tables[] = {
    {{"collections", "each collection: pause, allocation, heap size"},
     "Collections",
     "start_ms",
     ASPECT_PAUSES},
    {{"sizes", "each collection: size, survival, fragmentation"},
     "Generations after each collection",
     "start_ms",
     ASPECT_SIZES},
    {{"causes", "each collection: why that generation was collected"},
     "Causes",
     "start_ms",
     ASPECT_CAUSES},
    {{"processes", "totals of each process"},
     "Processes",
     "total_pause_ms",
     .fill = gc_processes_fill,
     "processes"},
    {{"generations", "totals and percentiles by generation"},
     "By generation",
     .fill = gc_generations_fill,
     "generations"},
    {{"reasons", "what triggered each generation"},
     "By trigger",
     .fill = gc_reasons_fill,
     "reasons"},
    {{"conditions", "what made the collector choose a generation"},
     "By condition",
     .fill = gc_conditions_fill,
     "conditions"},
    {{"heap-counts", "when a server changed its number of heaps"},
     "Changes in the number of heaps",
     "start_ms",
     .fill = gc_heap_counts_fill,
     "heap_count_changes"},
    {{"finalized", "finalized objects by type"},
     "Finalized objects",
     "count",
     .fill = gc_finalized_fill,
     "finalized_types",
     gc_finalized_are_recorded,
     "Finalized objects were not recorded. `perfglass run` records them, except with the profiles "
     "cpu and gc-collect.",
     "No finalizer ran."},
    {{"waits", "threads that waited for a background collection"},
     "Waits for a background collection",
     "wait_ms",
     .fill = gc_waits_fill,
     "waits",
     gc_waits_are_recorded,
     "Waits for background collections were not recorded. `perfglass run` records them; "
     "dotnet-trace's profiles do not.",
     "No thread waited for a background collection."},
    {{NULL}},
};

static struct choice table_choice(size_t index)
{
    return tables[index].choice;
}

static bool is_recorded(const struct gc_table *table, const struct gc_report *report)
{
    return gc_collections_are_recorded(report) &&
           (!table->is_recorded || table->is_recorded(report));
}

// A person gets the tables that usually matter, and the top of the long ones.
static void parts_add(const struct query *query, const struct gc_report *report,
                      struct result *result, bool is_overview)
{
    for (const struct gc_table *table = tables; table->title; table++) {
        if (!table->fill)
            continue;
        if (!is_recorded(table, report)) {
            result_add_fact(result, table->part, NULL, COLUMN_TEXT, NOT_RECORDED);
            continue;
        }
        bool is_shown = is_overview && table->fill != gc_conditions_fill &&
                        (table->fill != gc_processes_fill || report->processes.count > 1);
        struct result *part = result_add_part(result, table->part, NULL);
        table->fill(report, part);
        if (table->order)
            result_sort(part, result_column(part, table->order), false);
        part->title = is_shown ? table->title : NULL;
        if (query->is_brief && table->order && table->fill != gc_processes_fill)
            result_set_row_count(part, part->row_count, query_top(query, BRIEF_PART_ROWS));
    }
}

static bool rows_arrange(const struct query *query, struct result *result, const char *order,
                         size_t brief_count, GError **error)
{
    if (order || query_text(query, "sort") || query_text(query, "reverse"))
        return query_arrange_rows(query, result, order ?: "generation", brief_count, error);
    result_set_row_count(result, result->row_count, query_top(query, brief_count));
    return true;
}

static void filters_add(const struct query *query, struct result *result)
{
    if (query_text(query, "generation"))
        result_add_fact(result, "generation", "Generation", COLUMN_ID,
                        integer_value((uint64_t)query_number(query, "generation", 0)));
    if (query_text(query, "min-pause"))
        result_add_fact(result, "min_pause_ms", "Pauses from", COLUMN_MS,
                        number_value(query_number(query, "min-pause", 0)));
    result_add_selection(result, query);
}

static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    struct gc_report *report;
    if (!gc_report_build(query, trace, result, &report, error))
        return false;
    const struct gc_table *table = &tables[(size_t)query_number(query, "view", 0)];
    bool is_overview = !query_text(query, "view");
    result->title = "Garbage collection";
    result->quality.clock = "wall-clock time";
    result->rows_title = table->title;
    gc_summary_add(report, result);
    filters_add(query, result);
    parts_add(query, report, result, is_overview);

    if (table->fill)
        table->fill(report, result);
    else
        gc_collections_fill(report, table->aspect, result);
    if (!is_recorded(table, report))
        result->quality.not_recorded = result->quality.not_recorded ?: table->if_not_recorded;
    else if (result->row_count == 0)
        result_add_note(result, table->if_empty);
    if (is_overview)
        gc_advice_add(report, result);
    if (is_overview || table->fill == gc_finalized_fill)
        gc_finalized_describe(report, result);
    if (is_overview && query->is_brief && !query_text(query, "sort") &&
        !query_text(query, "reverse")) {
        result->rows_title = "Longest pauses";
        return rows_arrange(query, result, "pause_ms", BRIEF_PAUSES, error);
    }
    return rows_arrange(query, result, table->order, BRIEF_ROWS, error);
}

static bool check(const struct query *query, GError **error)
{
    if (query_text(query, "thread"))
        return fail_usage(error, "a collection pauses a whole process, so gc takes no --thread");
    if (query_number(query, "generation", 0) > GENERATION_2)
        return fail_usage(error, "--generation is 0, 1 or 2");
    return true;
}

const struct view gc_view = {
    .name = "gc",
    .summary = "Why and for how long the garbage collector paused",
    .details = "A collection is in the time range if its pause starts there. JSON and CSV have\n"
               "every figure; text shows those that fit. MB is 1,000,000 bytes.\n",
    .parameters =
        (const struct parameter[]){
            {"view", PARAMETER_CHOICE, "VIEW", "One table, in place of the overview", table_choice},
            {"generation", PARAMETER_COUNT, "N", "Only collections of this generation"},
            {"min-pause", PARAMETER_NUMBER, "MS", "Only collections that paused this long"},
            SORT_PARAMETERS,
            {NULL},
        },
    .check = check,
    .run = run,
};
