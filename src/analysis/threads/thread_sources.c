#include "analysis/threads/thread_sources.h"

#include "analysis/tasks/task_events.h"
#include "analysis/threads/span_stacks.h"
#include "model/thread_roots.h"

const char *const NO_THREAD_TIME = "This trace does not say when threads waited. `perfglass run "
                                   "--thread-time`, or `collect` with that option, records "
                                   "that, and dotnet-trace's default profile an approximation.";

// A run that is shorter than the interval may hold no sample. It takes the stack of the thread's
// last one, so that each sample stands for about one interval of CPU time, as it does elsewhere.
static void spans_add(struct span_stacks *stacks)
{
    const struct span_log *log = &stacks->study->spans;
    const struct trace *trace = log->scan->trace;
    g_autofree struct logical_stack *sampled =
        g_new0(struct logical_stack, trace->threads.count + 1);
    g_autofree double *cpu_ms = g_new0(double, trace->threads.count + 1);
    for (thread_id id = 0; id < trace->threads.count; id++)
        sampled[id] = (struct logical_stack){NO_ID, id};
    for (size_t i = 0; i < log->spans.count; i++) {
        const struct span *span = &log->spans.items[i];
        if (span->kind == SPAN_CPU && sampled[span->thread].stack == NO_ID)
            sampled[span->thread] = span_stacks_own(stacks, span);
    }

    vector_reserve(&stacks->source->samples, log->spans.count);
    for (size_t i = 0; i < log->spans.count; i++) {
        const struct span *span = &log->spans.items[i];
        struct logical_stack stack = span_stacks_own(stacks, span);
        if (span->kind == SPAN_CPU) {
            stack = sampled[span->thread] = stack.stack != NO_ID ? stack : sampled[span->thread];
            cpu_ms[span->thread] += (double)(span->end_ns - span->start_ns) / NS_PER_MS;
        }
        span_stacks_add(stacks, span, stack);
    }

    const struct task_log *tasks = &stacks->study->tasks;
    for (size_t i = 0; i < tasks->tasks.count; i++) {
        struct span span = task_await_span(&tasks->tasks.items[i], trace);
        if (tasks->tasks.items[i].is_innermost_await)
            span_stacks_add(stacks, &span, stacks->tasks.creators[i]);
    }
    thread_roots_add(stacks->source, trace, cpu_ms);
}

static const char *missing_reason(const struct time_study *study, bool follows_tasks,
                                  enum waker_detail detail)
{
    if (detail == WAKER_STACK && study->spans.wakes.count == 0)
        return "This trace does not say which thread woke which. `perfglass run --thread-time`, or "
               "`collect` with that option, records that, as root.";
    if (follows_tasks && study->tasks.tasks.count == 0 &&
        !(study->scan.trace->recorded & RECORDED_TASKS))
        return "This trace has no events of tasks. `perfglass run --thread-time`, or `collect` "
               "with that option, records them, as does dotnet-trace with "
               "`--providers " TASK_PROVIDER_SPEC "`.";
    return !study->spans.has_switches && study->samples.runtime->samples.count == 0 ? NO_THREAD_TIME
                                                                                    : NULL;
}

static bool build(struct trace *trace, bool follows_tasks, enum waker_detail detail,
                  struct stack_source **out, GError **error)
{
    g_autoptr(stack_source) source = stack_source_new(UNIT_MS);
    g_auto(time_study) study = {0};
    time_study_begin(&study, trace, follows_tasks);
    if (!time_study_run(&study, &source->table, error))
        return false;
    source->not_recorded = missing_reason(&study, follows_tasks, detail);
    source->duration_ns = trace->duration_ns;
    source->clock = "wall-clock time";
    if (!source->not_recorded && !study.spans.has_switches && !follows_tasks) {
        *out = sample_log_take_wall_clock(&study.samples);
        return true;
    }
    if (!source->not_recorded) {
        time_study_finish_spans(&study);
        g_auto(span_stacks) stacks = {0};
        span_stacks_init(&stacks, &study, source, detail);
        spans_add(&stacks);
        source->hint = "Idle threads count too. Narrow this with --thread, or with --include and "
                       "the name of your program or a method.";
        if (follows_tasks)
            source->remark = g_strchomp(arena_printf(
                &source->arena,
                "AWAIT_TIME holds no thread, so it comes on top of the threads' time. %s",
                source->remark ?: ""));
    }
    *out = g_steal_pointer(&source);
    return true;
}

bool thread_time_source_build(struct trace *trace,
                              const struct source_options *options G_GNUC_UNUSED,
                              struct stack_source **source, GError **error)
{
    return build(trace, false, WAKER_THREAD, source, error);
}

bool ready_thread_source_build(struct trace *trace,
                               const struct source_options *options G_GNUC_UNUSED,
                               struct stack_source **source, GError **error)
{
    return build(trace, false, WAKER_STACK, source, error);
}

bool task_time_source_build(struct trace *trace, const struct source_options *options G_GNUC_UNUSED,
                            struct stack_source **source, GError **error)
{
    return build(trace, true, WAKER_THREAD, source, error);
}
