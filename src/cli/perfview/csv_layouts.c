#include "cli/perfview/csv_layouts.h"

#include <inttypes.h>

struct row {
    const struct result *answer;
    const struct value *values;
    struct arena *arena;
};

static struct value cell_of(struct row row, const char *column)
{
    return row.values[result_column(row.answer, column)];
}

// "2NI": the generation, then non-concurrent, background or foreground, then how it was induced.
static struct value generation_spell(struct row row, const char *column)
{
    const char *kind = cell_of(row, "kind").text, *reason = cell_of(row, "reason").text;
    char letter = strcmp(kind, "blocking") == 0 ? 'N' : g_ascii_toupper(*kind);
    const char *induced = strcmp(reason, "Induced") == 0            ? "I"
                          : strcmp(reason, "InducedNotForced") == 0 ? "i"
                                                                    : "";
    return text_value(
        arena_printf(row.arena, "%" PRIu64 "%c%s", cell_of(row, column).integer, letter, induced));
}

static struct value trigger_spell(struct row row, const char *column)
{
    const char *name = cell_of(row, column).text;
    return text_value(g_str_has_prefix(name, "Tiered")      ? "TC"
                      : g_str_has_prefix(name, "Multicore") ? "MC"
                                                            : "FG");
}

static struct value megabytes_of(struct row row, const char *column)
{
    struct value bytes = cell_of(row, column);
    return value_has_order(bytes) ? number_value((double)value_magnitude(bytes) / 1e6) : bytes;
}

struct csv_column {
    const char *heading;
    const char *source; // our column; NULL if we lack the figure
    struct value (*convert)(struct row row, const char *column); // NULL to take it as it is
};

// The headings are those of GcStats.cs, JitStats.cs and Extensibility.cs.
#define GENERATION_COLUMNS(heading, name)                                                          \
    {heading " Size", name "_bytes", megabytes_of}, {heading " Surv%", name "_survival_percent"},  \
    {                                                                                              \
        heading " Frag%", name "_fragmentation_percent"                                            \
    }

static const struct csv_column gc_columns[] = {
    {"Num", "number"},
    {"PauseStart", "start_ms"},
    {"Reason", "reason"},
    {"Gen", "generation", generation_spell},
    {"PauseMSec", "pause_ms"},
    {"Time In GC", "cpu_percent"},
    {"AllocMB", "gen0_allocated_bytes", megabytes_of},
    {"Alloc MB/sec", "gen0_allocation_mb_per_s"},
    {"PeakMB", "peak_bytes", megabytes_of},
    {"AfterMB", "heap_after_bytes", megabytes_of},
    {"Peak/After Ratio", "peak_to_after"},
    {"PromotedMB", "promoted_bytes", megabytes_of},
    GENERATION_COLUMNS("Gen0", "gen0"),
    GENERATION_COLUMNS("Gen1", "gen1"),
    GENERATION_COLUMNS("Gen2", "gen2"),
    GENERATION_COLUMNS("LOH", "loh"),
    {"FinalizeSurviveMB", "finalizable_bytes", megabytes_of},
    {"Pinned Object", "pinned_objects"},
    {"% Pause Time", "pause_percent"},
    {"Suspend Msec", "suspend_ms"},
    {NULL},
};

static const struct csv_column jit_columns[] = {
    {"Start MSec", "start_ms"},
    {"JitTime MSec", "ms"},
    {"ThreadID", "tid"},
    {"IL Size", "il_bytes"},
    {"Native Size", "native_bytes"},
    {"OptimizationTier", "tier"},
    {"MethodName", "name"},
    {"Trigger", "trigger", trigger_spell},
    {"Module", "module"},
    {"DistanceAhead"},
    {"BlockedReason"},
    {NULL},
};

static const struct csv_column stack_columns[] = {
    {"Name", "name"},      {"Exc", "exclusive"},          {"Exc%", "exclusive_percent"},
    {"Inc", "inclusive"},  {"Inc%", "inclusive_percent"}, {"Fold", "fold"},
    {"First", "first_ms"}, {"Last", "last_ms"},           {NULL},
};

struct result *csv_table_new(enum verb_action action, const struct result *answer,
                             const uint64_t *pid)
{
    const struct csv_column *columns = action == ACTION_GC_FILES    ? gc_columns
                                       : action == ACTION_JIT_FILES ? jit_columns
                                                                    : stack_columns;
    struct result *table = result_new();
    for (const struct csv_column *column = columns; column->heading; column++)
        result_add_columns(table, &(struct column){column->heading}, 1);
    g_autofree struct value *values = g_new(struct value, answer->columns.count);
    g_autofree struct value *cells = g_new(struct value, table->columns.count);
    struct row row = {answer, values, &table->arena};
    for (size_t index = 0; index < answer->row_count; index++) {
        result_read_row(answer, index, values);
        if (pid && cell_of(row, "pid").integer != *pid)
            continue;
        for (size_t i = 0; columns[i].heading; i++)
            cells[i] = columns[i].source ? (columns[i].convert ?: cell_of)(row, columns[i].source)
                                         : NOT_RECORDED;
        result_copy_row(table, cells);
    }
    return table;
}
