// The tables that sum up the collections of each process.
#include "query/gc_report.h"

#include "analysis/gc/collection_sizes.h"

#include <inttypes.h>

enum {
    GENERATIONS = GENERATION_2 + 1,
    TALLY_SLOTS = 32, // one for each condition, or for each reason and all unknown ones
};

static const struct collection *const *collections_of(const struct gc_report *report,
                                                      const struct reported_process *process)
{
    return report->collections.items + process->first;
}

void gc_processes_fill(const struct gc_report *report, struct result *table)
{
    static const struct column columns[] = {
        {"pid", "PID", COLUMN_ID},
        {"name", "Name", COLUMN_TEXT, 2},
        {"count", "GCs", COLUMN_COUNT},
        {"total_pause_ms", "Pause ms", COLUMN_MS},
        {"pause_percent", "Paused %", COLUMN_PERCENT},
        {"duration_ms", NULL, COLUMN_MS},
        {"cpu_ms", NULL, COLUMN_MS},
        {"cpu_percent", "CPU %", COLUMN_PERCENT, 1},
        {"allocated_bytes", "Alloc MB", COLUMN_MEGABYTES},
        {"peak_bytes", "Peak MB", COLUMN_MEGABYTES},
        {"command_line", "Command line", COLUMN_TEXT},
    };
    result_add_columns(table, columns, G_N_ELEMENTS(columns));
    table->main_column = result_column(table, "command_line");
    for (size_t p = 0; p < report->processes.count; p++) {
        const struct reported_process *process = &report->processes.items[p];
        const struct gc_totals *totals = &process->totals;
        result_add_row(
            table, integer_value(process->process->pid), text_value(process->process->name),
            integer_value(totals->count), number_value(totals->pause_ms),
            number_value(100 * process->paused_ms / process->duration_ms),
            number_value(process->duration_ms), total_value(totals, totals->cpu_ms),
            ratio_value(100 * process->collecting_cpu_ms, process->cpu_ms),
            total_value(totals, totals->allocated_bytes), total_value(totals, totals->peak_bytes),
            text_value(process->process->arguments));
    }
}

static void generation_add(struct result *table, uint64_t pid, struct value generation,
                           const struct gc_totals *totals)
{
    result_add_row(table, integer_value(pid), generation, integer_value(totals->count),
                   integer_value(totals->induced_count), number_value(totals->pause_ms),
                   number_value(totals->mean_pause_ms), number_value(totals->p50_pause_ms),
                   number_value(totals->p95_pause_ms), number_value(totals->p99_pause_ms),
                   number_value(totals->max_pause_ms), number_value(totals->max_suspend_ms),
                   total_value(totals, totals->allocated_bytes),
                   total_value(totals, totals->max_allocation_bytes_per_s / 1e6),
                   total_value(totals, totals->promoted_bytes),
                   total_value(totals, totals->peak_bytes), total_value(totals, totals->cpu_ms),
                   ratio_value(totals->allocated_bytes / 1e6, totals->pause_ms),
                   ratio_value(totals->promoted_bytes / 1e6, totals->cpu_ms));
}

void gc_generations_fill(const struct gc_report *report, struct result *table)
{
    static const struct column columns[] = {
        {"pid", "PID", COLUMN_ID},
        {"generation", "Gen", COLUMN_ID},
        {"count", "GCs", COLUMN_COUNT},
        {"induced", "Induced", COLUMN_COUNT, 4},
        {"total_pause_ms", "Pause ms", COLUMN_MS},
        {"mean_pause_ms", "Mean", COLUMN_MS, 1},
        {"p50_pause_ms", "p50", COLUMN_MS},
        {"p95_pause_ms", "p95", COLUMN_MS},
        {"p99_pause_ms", "p99", COLUMN_MS},
        {"max_pause_ms", "Max", COLUMN_MS},
        {"max_suspend_ms", NULL, COLUMN_MS},
        {"allocated_bytes", "Alloc MB", COLUMN_MEGABYTES, 2},
        {"max_allocation_mb_per_s", NULL, COLUMN_COUNT},
        {"promoted_bytes", "Promoted MB", COLUMN_MEGABYTES, 5},
        {"peak_bytes", "Peak MB", COLUMN_MEGABYTES, 3},
        {"cpu_ms", NULL, COLUMN_MS},
        {"allocated_mb_per_pause_ms", NULL, COLUMN_COUNT},
        {"promoted_mb_per_cpu_ms", NULL, COLUMN_COUNT},
    };
    gc_columns_add(report, table, columns, G_N_ELEMENTS(columns));
    for (size_t p = 0; p < report->processes.count; p++) {
        const struct reported_process *process = &report->processes.items[p];
        if (process->count == 0)
            continue;
        for (int generation = 0; generation < GENERATIONS; generation++) {
            struct gc_totals totals =
                gc_totals_of(collections_of(report, process), process->count, generation);
            generation_add(table, process->process->pid, integer_value(generation), &totals);
        }
        generation_add(table, process->process->pid, text_value("all"), &process->totals);
    }
}

// The collections of one generation that have something in common.
struct tally {
    const char *name;
    uint64_t count;
    int64_t pause_ns, max_pause_ns;
};

static void tally_add(struct tally *tally, const char *name, const struct collection *gc)
{
    *tally = (struct tally){name, tally->count + 1, tally->pause_ns + gc->pause_ns,
                            MAX(tally->max_pause_ns, gc->pause_ns)};
}

static void reason_count(struct tally *tallies, const struct collection *gc)
{
    size_t slot = value_name(&gc_reason_names, gc->reason) ? gc->reason : TALLY_SLOTS - 1;
    tally_add(&tallies[slot], gc_reason_name(gc->reason), gc);
}

static void conditions_count(struct tally *tallies, const struct collection *gc)
{
    for (unsigned bit = 0; condition_name(bit); bit++) {
        if (gc->conditions >> bit & 1)
            tally_add(&tallies[bit], condition_name(bit), gc);
    }
}

static int compare_tallies(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;
    return compare_values(b->count, a->count) ?: g_strcmp0(a->name, b->name);
}

static void tallies_fill(const struct gc_report *report, struct result *table, struct column key,
                         void (*count)(struct tally *, const struct collection *))
{
    const struct column columns[] = {
        {"pid", "PID", COLUMN_ID},
        {"generation", "Gen", COLUMN_ID},
        key,
        {"count", "GCs", COLUMN_COUNT},
        {"total_pause_ms", "Pause ms", COLUMN_MS},
        {"max_pause_ms", "Max", COLUMN_MS},
    };
    gc_columns_add(report, table, columns, G_N_ELEMENTS(columns));
    for (size_t p = 0; p < report->processes.count; p++) {
        const struct reported_process *process = &report->processes.items[p];
        struct tally tallies[GENERATIONS][TALLY_SLOTS] = {0};
        for (size_t i = 0; i < process->count; i++) {
            const struct collection *gc = collections_of(report, process)[i];
            count(tallies[gc->generation], gc);
        }
        for (size_t generation = 0; generation < GENERATIONS; generation++) {
            struct tally *row = tallies[generation];
            qsort(row, TALLY_SLOTS, sizeof *row, compare_tallies);
            for (size_t i = 0; i < TALLY_SLOTS && row[i].count > 0; i++)
                result_add_row(table, integer_value(process->process->pid),
                               integer_value(generation), text_value(row[i].name),
                               integer_value(row[i].count), ms_value(row[i].pause_ns),
                               ms_value(row[i].max_pause_ns));
        }
    }
}

void gc_reasons_fill(const struct gc_report *report, struct result *table)
{
    tallies_fill(report, table, (struct column){"reason", "Reason", COLUMN_TEXT}, reason_count);
}

void gc_conditions_fill(const struct gc_report *report, struct result *table)
{
    tallies_fill(report, table, (struct column){"condition", "Condition", COLUMN_TEXT},
                 conditions_count);
}

// From all collections, since a change shows only between neighbours.
void gc_heap_counts_fill(const struct gc_report *report, struct result *table)
{
    static const struct column columns[] = {
        {"pid", "PID", COLUMN_ID},
        {"number", "GC", COLUMN_ID},
        {"start_ms", "Start ms", COLUMN_TIME},
        {"heaps_before", "Heaps before", COLUMN_COUNT},
        {"heaps", "Heaps", COLUMN_COUNT},
    };
    gc_columns_add(report, table, columns, G_N_ELEMENTS(columns));
    for (size_t p = 0; p < report->processes.count; p++) {
        const struct reported_process *process = &report->processes.items[p];
        uint32_t before = 0;
        for (size_t i = 0; i < process->gc->collections.count; i++) {
            const struct collection *gc = &process->gc->collections.items[i];
            if (!collection_has(gc, HAS_SETTINGS))
                continue;
            double start_ns = (double)gc->pause_start_ns;
            if (before != 0 && gc->heap_count != before &&
                time_range_touches(report->range, start_ns, start_ns))
                result_add_row(table, integer_value(process->process->pid),
                               integer_value(gc->number), ms_value(gc->pause_start_ns),
                               integer_value(before), integer_value(gc->heap_count));
            before = gc->heap_count;
        }
    }
}

void gc_finalized_fill(const struct gc_report *report, struct result *table)
{
    static const struct column columns[] = {
        {"pid", "PID", COLUMN_ID},
        {"count", "Objects", COLUMN_COUNT},
        {"type_id", NULL, COLUMN_TEXT},
        {"name", "Type", COLUMN_TEXT},
    };
    gc_columns_add(report, table, columns, G_N_ELEMENTS(columns));
    table->main_column = result_column(table, "name");
    for (size_t i = 0; i < report->types.count; i++) {
        const struct finalized_type *type = report->types.items[i];
        result_add_row(table, integer_value(report->trace->processes.items[type->process].pid),
                       integer_value(finalized_count(type, report->range)),
                       text_value(arena_printf(&table->arena, "0x%" PRIx64, type->type_id)),
                       text_value(type->name));
        // Only the id tells apart types without names, and the instantiations of "Box`1".
        if (!type->name || strchr(type->name, '`'))
            table->columns.items[result_column(table, "type_id")].title = "Type id";
    }
}

void gc_waits_fill(const struct gc_report *report, struct result *table)
{
    static const struct column columns[] = {
        {"pid", "PID", COLUMN_ID},
        {"tid", "Thread", COLUMN_ID},
        {"start_ms", "Start ms", COLUMN_TIME},
        {"wait_ms", "Wait ms", COLUMN_MS},
        {"reason", "Reason", COLUMN_TEXT},
    };
    gc_columns_add(report, table, columns, G_N_ELEMENTS(columns));
    for (size_t p = 0; p < report->processes.count; p++) {
        const struct reported_process *process = &report->processes.items[p];
        for (size_t i = 0; i < process->gc->waits.count; i++) {
            const struct gc_wait *wait = &process->gc->waits.items[i];
            if (!time_range_touches(report->range, (double)wait->start_ns, (double)wait->start_ns))
                continue;
            result_add_row(
                table, integer_value(process->process->pid),
                integer_value(report->trace->threads.items[wait->thread].tid),
                ms_value(wait->start_ns), ms_value(wait->duration_ns),
                text_value(value_name(&gc_wait_reason_names, wait->reason) ?: "Unknown"));
        }
    }
}
