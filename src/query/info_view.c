// The `info` view: what a trace is, and its processes, threads and modules.
#include "analysis/cpu/cpu_sources.h"
#include "analysis/cpu/sample_log.h"
#include "analysis/kernel/kernel_sources.h"
#include "base/text.h"
#include "query/heap_supply.h"
#include "query/info_heap.h"
#include "query/source_choice.h"

enum {
    BRIEF_ROWS = 40
};

struct census {
    const struct trace *trace;
    const bool *selected; // by thread; NULL for all
    double *cpu_ms;       // by thread; NULL if it was not recorded
};

struct process_totals {
    double cpu_ms;
    uint64_t threads;
};

static struct value cpu_value(const struct census *census, double ms)
{
    return census->cpu_ms ? number_value(ms) : NOT_RECORDED;
}

// Gives those of the selected threads, by process.
static struct process_totals *totals_sum(const struct census *census)
{
    const struct trace *trace = census->trace;
    struct process_totals *totals = g_new0(struct process_totals, trace->processes.count + 1);
    for (size_t i = 0; i < trace->threads.count; i++) {
        struct process_totals *of_process = &totals[trace->threads.items[i].process];
        if (!census->selected || census->selected[i]) {
            of_process->threads++;
            of_process->cpu_ms += census->cpu_ms ? census->cpu_ms[i] : 0;
        }
    }
    return totals;
}

static void processes_fill(const struct census *census, struct result *table)
{
    static const struct column columns[] = {
        {"pid", "PID", COLUMN_ID},
        {"name", "Name", COLUMN_TEXT},
        {"cpu_ms", "CPU ms", COLUMN_MS},
        {"threads", "Threads", COLUMN_COUNT, 1},
        {"start_ms", "From", COLUMN_TIME, 2},
        {"end_ms", "To", COLUMN_TIME, 2},
        {"command_line", "Command line", COLUMN_TEXT},
    };
    result_add_columns(table, columns, G_N_ELEMENTS(columns));
    g_autofree struct process_totals *totals = totals_sum(census);
    for (size_t i = 0; i < census->trace->processes.count; i++) {
        const struct process *process = &census->trace->processes.items[i];
        if (!census->selected || totals[i].threads > 0)
            result_add_row(table, integer_value(process->pid), text_value(process->name),
                           cpu_value(census, totals[i].cpu_ms), integer_value(totals[i].threads),
                           ms_value(process->start_ns), ms_value(process->end_ns),
                           text_value(process->arguments));
    }
}

static void threads_fill(const struct census *census, struct result *table)
{
    static const struct column columns[] = {
        {"pid", "PID", COLUMN_ID},     {"process", "Process", COLUMN_TEXT, 1},
        {"tid", "Thread", COLUMN_ID},  {"cpu_ms", "CPU ms", COLUMN_MS},
        {"name", "Name", COLUMN_TEXT},
    };
    result_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (thread_id id = 0; id < census->trace->threads.count; id++) {
        const struct thread *thread = &census->trace->threads.items[id];
        const struct process *process = trace_process_of(census->trace, id);
        if (!census->selected || census->selected[id])
            result_add_row(table, integer_value(process->pid), text_value(process->name),
                           integer_value(thread->tid),
                           cpu_value(census, census->cpu_ms ? census->cpu_ms[id] : 0),
                           text_value(thread->name));
    }
}

static void module_add(struct result *table, const struct process *process, const char *path,
                       const char *kind, struct intern_table *listed)
{
    size_t count = listed->values.count;
    if (path && *path && intern_text(listed, path) == count)
        result_add_row(table, integer_value(process->pid), text_value(kind),
                       text_value(text_file_name(path)), text_value(path));
}

static void modules_fill(const struct census *census, struct result *table)
{
    static const struct column columns[] = {
        {"pid", "PID", COLUMN_ID},
        {"kind", "Kind", COLUMN_TEXT, 1},
        {"name", "Name", COLUMN_TEXT},
        {"path", "Path", COLUMN_TEXT},
    };
    static const char *const kinds[MAPPING_LABELS + 1] = {
        [MAPPING_NATIVE] = "native", [MAPPING_MANAGED] = "managed", [MAPPING_KERNEL] = "kernel"};
    result_add_columns(table, columns, G_N_ELEMENTS(columns));
    const struct code_catalog *code = &census->trace->code;
    g_autofree struct process_totals *totals = totals_sum(census);
    for (size_t i = 0; i < census->trace->processes.count; i++) {
        const struct process *process = &census->trace->processes.items[i];
        struct intern_table listed = {0};
        for (size_t m = 0; totals[i].threads > 0 && m < process->modules.sightings.count; m++)
            module_add(table, process,
                       interned_text(&code->texts, process->modules.sightings.items[m].item),
                       "managed", &listed);
        for (size_t m = 0; totals[i].threads > 0 && m < process->mappings.sightings.count; m++) {
            const struct mapping *mapping =
                &code->mappings.items[process->mappings.sightings.items[m].item];
            if (kinds[mapping->kind])
                module_add(table, process, mapping->path, kinds[mapping->kind], &listed);
        }
        intern_table_deinit(&listed);
    }
}

static const struct info_table {
    struct choice choice;
    void (*fill)(const struct census *census, struct result *table);
    const char *order;
} tables[] = {
    {{"processes", "with their CPU time and command lines"}, processes_fill, "cpu_ms"},
    {{"threads", "with their CPU time and names"}, threads_fill, "cpu_ms"},
    {{"modules", "assemblies, and native files that stacks met"}, modules_fill, "name"},
    {{NULL}},
};

static struct choice table_choice(size_t index)
{
    return tables[index].choice;
}

static void add_dropped(const struct trace *trace, struct result *result)
{
    result_add_fact(result, "dropped_ms", "Dropped time", COLUMN_MS,
                    number_value((double)trace->dropped_ns / NS_PER_MS));
    result_add_fact(result, "dropped_bytes", "Dropped data", COLUMN_BYTES,
                    integer_value(trace->dropped_bytes));
}

static void add_kernel_sources(const struct trace *trace, struct result *result)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct source_kind *kind = source_kinds; kind->name; kind++) {
        if (kind->kernel_topic && trace_has_kernel_topic(trace, kind->kernel_topic))
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", kind->name);
    }
    result->quality.damage.lost_events = trace->lost_kernel_events;
    if (trace->lost_kernel_events > 0 && !damage_leaves_gaps(&trace->damage))
        result_add_note(result, "Only events of --kernel-events were lost.");
    if (names->len > 0)
        result_add_fact(result, "kernel_sources", "Kernel sources", COLUMN_TEXT,
                        text_value(arena_text(&result->arena, names->str)));
}

static void add_facts(const struct trace *trace, struct result *result)
{
    result_add_fact(result, "format", "Format", COLUMN_TEXT, text_value(trace->format));
    result_add_fact(result, "version", "Version", COLUMN_ID, integer_value(trace->format_version));
    result_add_fact(result, "start_time", "Started", COLUMN_TEXT, text_value(trace->start_time));
    result_add_fact(result, "duration_ms", "Duration", COLUMN_MS,
                    number_value((double)trace->duration_ns / NS_PER_MS));
    if (trace->dropped_bytes > 0)
        add_dropped(trace, result);
    result_add_fact(result, "stop_reason", "Stop reason", COLUMN_TEXT,
                    text_value(trace->stop_reason));
    result_add_fact(result, "events", "Events", COLUMN_COUNT, integer_value(trace->event_count));
    result_add_fact(result, "processes", "Processes", COLUMN_COUNT,
                    integer_value(trace->processes.count));
    result_add_fact(result, "threads", "Threads", COLUMN_COUNT,
                    integer_value(trace->threads.count));
    result_add_fact(result, "cpus", "CPUs", COLUMN_COUNT,
                    trace->cpu_count > 0 ? integer_value(trace->cpu_count) : NOT_RECORDED);
    result_add_fact(result, "pointer_size", "Pointer size", COLUMN_BYTES,
                    trace->pointer_size > 0 ? integer_value(trace->pointer_size) : NOT_RECORDED);
}

// The viewer needs the CPU source anyway. For one answer, the samples alone cost less.
static const struct stack_source *cpu_find(const struct query *query, struct trace *trace,
                                           struct result *result, GError **error)
{
    if (query->memo)
        return query_recall_source(query, source_kind_built_by(cpu_source_build), trace, result,
                                   error);
    g_auto(scan) pass = {trace};
    g_auto(sample_log) samples = {0};
    sample_log_add_to(&samples, &pass);
    if (!scan_run(&pass, error))
        return NULL;
    sample_log_finish(&samples);
    result->free_state = (GDestroyNotify)stack_source_free;
    return result->state = sample_log_take_cpu(&samples);
}

static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    if (trace->is_heap_snapshot && !query_text(query, "view"))
        return info_describe_heap(query, trace, result, error);
    struct census census = {trace};
    const struct stack_source *cpu = cpu_find(query, trace, result, error);
    if (!cpu || !query_threads(query, trace, result, &census.selected, error))
        return false;
    g_autofree double *cpu_ms =
        cpu->not_recorded ? NULL
                          : source_sum_by_thread(cpu, trace->threads.count, query_range(query));
    census.cpu_ms = cpu_ms;

    const struct info_table *table = &tables[(size_t)query_number(query, "view", 0)];
    result->title = "Trace";
    result->shape = query_text(query, "view") ? SHAPE_LIST : SHAPE_DETAILS;
    result_describe_source(result, cpu);
    add_facts(trace, result);
    add_kernel_sources(trace, result);
    if (!query_describe_heap_walks(query, trace, result, error))
        return false;
    result_add_selection(result, query);
    table->fill(&census, result);
    result->main_column = result->columns.count - 1;
    return query_arrange_rows(query, result, table->order, BRIEF_ROWS, error);
}

const struct view info_view = {
    .name = "info",
    .summary = "What a trace holds: processes, threads and modules",
    .details = "The selection applies to the rows; the summary is of the whole trace.\n",
    .parameters =
        (const struct parameter[]){
            {"view", PARAMETER_CHOICE, "VIEW", "What to list; processes by default", table_choice},
            SORT_PARAMETERS,
            {NULL},
        },
    .run = run,
};
