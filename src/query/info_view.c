// The `info` view: what a trace is, and its processes.
#include "analysis/sources.h"
#include "query/common.h"

enum {
    BRIEF_ROWS = 40
};

struct process_row {
    const struct process *process;
    double cpu_ms; // NAN if it was not recorded
    uint64_t thread_count;
};

static const struct column columns[] = {
    {"pid", "PID", COLUMN_ID},
    {"name", "Name", COLUMN_TEXT},
    {"cpu_ms", "CPU ms", COLUMN_MS},
    {"threads", "Threads", COLUMN_COUNT, 1},
    {"command_line", "Command line", COLUMN_TEXT},
};

static void read_row(const void *state, size_t index, struct value *values)
{
    const struct process_row *row = (const struct process_row *)state + index;
    *values++ = integer_value(row->process->pid);
    *values++ = text_value(row->process->name);
    *values++ = isnan(row->cpu_ms) ? NOT_RECORDED : number_value(row->cpu_ms);
    *values++ = integer_value(row->thread_count);
    *values = text_value(row->process->arguments);
}

static int compare_rows(const void *left, const void *right)
{
    const struct process_row *a = left, *b = right;
    return compare_values(b->cpu_ms, a->cpu_ms)
               ?: compare_values(a->process->pid, b->process->pid)
                      ?: compare_values(a->process, b->process);
}

static void add_facts(const struct trace *trace, struct result *result)
{
    result_add_fact(result, "format", "Format", COLUMN_TEXT, text_value(trace->format));
    result_add_fact(result, "version", "Version", COLUMN_ID, integer_value(trace->format_version));
    result_add_fact(result, "start_time", "Started", COLUMN_TEXT, text_value(trace->start_time));
    result_add_fact(result, "duration_ms", "Duration", COLUMN_MS,
                    number_value((double)trace->duration_ns / NS_PER_MS));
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
                    integer_value(trace->pointer_size));
}

// Gives the number of processes that the selection keeps.
static size_t fill_rows(struct process_row *rows, const struct trace *trace,
                        const struct stack_source *cpu, struct time_range range,
                        const bool *selected)
{
    const struct thread *threads = trace->threads.items;
    for (size_t i = 0; i < trace->processes.count; i++)
        rows[i] = (struct process_row){&trace->processes.items[i], cpu->not_recorded ? NAN : 0};
    for (size_t i = 0; i < trace->threads.count; i++)
        rows[threads[i].process].thread_count += !selected || selected[i];
    for (size_t i = 0; i < cpu->samples.count; i++) {
        const struct sample *sample = &cpu->samples.items[i];
        struct clipped_sample part;
        if ((!selected || selected[sample->thread]) && time_range_clip(range, cpu, sample, &part))
            rows[threads[sample->thread].process].cpu_ms += part.metric;
    }
    size_t count = 0;
    for (size_t i = 0; i < trace->processes.count; i++) {
        if (!selected || rows[i].thread_count > 0)
            rows[count++] = rows[i];
    }
    qsort(rows, count, sizeof *rows, compare_rows);
    return count;
}

static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    g_autoptr(stack_source) cpu = NULL;
    const bool *selected = NULL;
    if (!source_kinds[0].build(trace, &(struct source_options){0}, &cpu, error) ||
        !trace_catalogue(trace, error) || !query_threads(query, trace, result, &selected, error))
        return false;

    result->title = "Trace";
    result->shape = SHAPE_DETAILS;
    result_describe_source(result, cpu);
    add_facts(trace, result);
    result_add_selection(result, query);
    result_add_columns(result, columns, G_N_ELEMENTS(columns));
    result->main_column = result_column(result, "command_line");
    result->read_row = read_row;
    result->state = arena_new(&result->arena, struct process_row, trace->processes.count);
    result_set_row_count(result, fill_rows(result->state, trace, cpu, query_range(query), selected),
                         query_top(query, BRIEF_ROWS));
    return true;
}

const struct view info_view = {
    .name = "info",
    .summary = "What a trace holds: its format, length and processes",
    .details = "The selection applies to the rows; the summary is of the whole trace.\n",
    .parameters = (const struct parameter[]){{NULL}},
    .run = run,
};
