// The collections that a `gc` query is about, and the tables that are made of them.
#pragma once

#include "analysis/gc/finalized_types.h"
#include "analysis/gc/gc_totals.h"
#include "analysis/gc/gc_tracker.h"
#include "query/common.h"

struct reported_process {
    process_id id;
    const struct process *process;
    const struct gc_process *gc;
    size_t first, count; // of the report's collections
    size_t incomplete_count;
    uint64_t missing_count;
    double duration_ms; // for which it was recorded, within the time range
    struct gc_totals totals;
    struct unfinished_pause unfinished; // zeroed unless it reaches into the time range

    // For shares of the time range: what lies within it, wherever the collection started.
    double paused_ms, other_pause_ms, cpu_ms;
    double collecting_cpu_ms; // NAN without samples
};

struct gc_report {
    const struct trace *trace;
    bool has_runtime; // see threads_have_runtime
    struct time_range range;
    VECTOR(struct reported_process) processes;
    VECTOR(const struct finalized_type *) types;   // with objects that those finalized
    VECTOR(const struct collection *) collections; // by process, then in order of start

    struct id_map conditions; // from each set of them that a collection has, to its text
    VECTOR(const char *) condition_texts;
    struct arena arena;
};

// The result owns the report.
bool gc_report_build(const struct query *query, struct trace *trace, struct result *result,
                     struct gc_report **report, GError **error);

// Whether an empty table would mean that nothing happened.
bool gc_collections_are_recorded(const struct gc_report *report);
bool gc_finalized_are_recorded(const struct gc_report *report);
bool gc_waits_are_recorded(const struct gc_report *report);

// Whether an unfinished pause is too long to be a mere matter of where the recording ended.
bool gc_is_stuck(const struct reported_process *process);

// Whether the trace may just lack the end of such a pause.
bool gc_ends_are_doubtful(const struct gc_report *report);

// Whether an unfinished pause is sure enough to count as time paused.
bool gc_stuck_time_counts(const struct gc_report *report, const struct reported_process *process);

// Why collections were not recorded, and what records them.
const char *gc_absence_reason(const struct gc_report *report);

// The facts of the summary, and what the reader should know about them.
void gc_summary_add(const struct gc_report *report, struct result *result);
void gc_advice_add(const struct gc_report *report, struct result *result);
void gc_finalized_describe(const struct gc_report *report, struct result *result);

// Which of a collection's many columns people are shown.
enum gc_aspect {
    ASPECT_PAUSES = 1,
    ASPECT_SIZES = 2,
    ASPECT_CAUSES = 4,
};

// Each of these gives a table its columns and rows. For the first, its state must be the report.
void gc_collections_fill(struct gc_report *report, enum gc_aspect aspect, struct result *table);

typedef void gc_table_filler(const struct gc_report *report, struct result *table);
gc_table_filler gc_processes_fill, gc_generations_fill, gc_reasons_fill, gc_conditions_fill,
    gc_heap_counts_fill, gc_finalized_fill, gc_waits_fill;

// Adds the columns, of which the first is the pid. People see that only if there are several.
void gc_columns_add(const struct gc_report *report, struct result *table,
                    const struct column *columns, size_t count);

const char *gc_reason_name(uint32_t reason);
struct value gc_basis_value(enum allocation_basis basis);

static inline struct value recorded_value(double number)
{
    return isnan(number) ? NOT_RECORDED : number_value(number);
}

// A figure of some collections: it is undefined if there are none.
static inline struct value total_value(const struct gc_totals *totals, double number)
{
    return totals->count > 0 ? recorded_value(number) : UNDEFINED;
}

static inline struct value ratio_value(double part, double whole)
{
    return isnan(part) || isnan(whole) ? NOT_RECORDED : number_value(part / whole);
}
