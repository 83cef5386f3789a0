#include "model/thread_roots.h"

#include <inttypes.h>

static stack_id label_push(struct stack_table *table, stack_id caller, const GString *text,
                           enum frame_kind kind)
{
    name_id name = stack_table_plain_name(table, text->str, kind);
    return stack_table_push(table, caller, stack_table_frame_of_name(table, name));
}

static stack_id process_push(struct stack_table *table, const struct trace *trace,
                             const struct process *process)
{
    g_autoptr(GString) text = g_string_new(trace->pointer_size == 4 ? "Process32 " : "Process64 ");
    if (process->name)
        g_string_append(text, process->name);
    else
        g_string_append_printf(text, "Process(%" PRIu64 ")", process->pid);
    g_string_append_printf(text, " (%" PRIu64 ")", process->pid);
    if (process->arguments)
        g_string_append_printf(text, " Args: %s", process->arguments);
    return label_push(table, NO_ID, text, FRAME_PROCESS);
}

static stack_id thread_push(struct stack_table *table, stack_id process,
                            const struct thread *thread, double cpu_ms)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Thread (%" PRIu64 ")", thread->tid);
    if (cpu_ms > 0)
        g_string_append_printf(text, " CPU=%.0fms", cpu_ms);
    if (thread->name)
        g_string_append_printf(text, " (%s)", thread->name);
    return label_push(table, process, text, FRAME_THREAD);
}

static void roots_add(struct stack_source *source, const struct trace *trace, bool shows_threads,
                      const double *cpu_ms)
{
    g_autofree bool *has_samples = g_new0(bool, trace->threads.count + 1);
    for (size_t i = 0; i < source->samples.count; i++)
        has_samples[source->samples.items[i].thread] = true;

    struct id_map process_roots = {0};
    for (thread_id id = 0; id < trace->threads.count; id++) {
        const struct thread *thread = &trace->threads.items[id];
        stack_id root = NO_ID;
        if (has_samples[id]) {
            uint32_t *process = id_map_place(&process_roots, thread->process);
            if (*process == NO_ID)
                *process =
                    process_push(&source->table, trace, &trace->processes.items[thread->process]);
            root = shows_threads
                       ? thread_push(&source->table, *process, thread, cpu_ms ? cpu_ms[id] : 0)
                       : *process;
        }
        vector_push(&source->thread_roots, root);
    }
    id_map_deinit(&process_roots);
}

void thread_roots_add(struct stack_source *source, const struct trace *trace, const double *cpu_ms)
{
    roots_add(source, trace, true, cpu_ms);
}

void process_roots_add(struct stack_source *source, const struct trace *trace)
{
    roots_add(source, trace, false, NULL);
}
