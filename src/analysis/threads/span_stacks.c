#include "analysis/threads/span_stacks.h"

#include <inttypes.h>

void span_stacks_init(struct span_stacks *stacks, struct time_study *study,
                      struct stack_source *source, enum waker_detail detail)
{
    static const char *const leaves[SPAN_KINDS] = {
        [SPAN_CPU] = "CPU_TIME",
        [SPAN_BLOCKED] = "BLOCKED_TIME",
        [SPAN_READY] = "READIED_TIME (waiting for cpu)",
        [SPAN_GC_PAUSE] = "GC_PAUSE",
        [SPAN_LOST] = "UNKNOWN_TIME (events were lost)",
        [SPAN_AWAIT] = "AWAIT_TIME",
    };
    struct stack_table *table = &source->table;
    const struct scan *scan = &study->scan;
    *stacks = (struct span_stacks){
        study,
        source,
        detail,
        stack_namer_new(&scan->stacks, scan->trace, kernel_root_check(scan->trace), table),
        stack_namer_new(&scan->stacks, scan->trace, ROOTS_TRUSTED, table),
    };
    task_stacks_init(&stacks->tasks, &study->tasks, stacks->runtime_namer, table);
    for (size_t i = 0; i < SPAN_KINDS; i++)
        stacks->leaves[i] = leaves[i] ? stack_table_label(table, leaves[i]) : NO_ID;
    source->metric_is_span = true;
    source->count_title = "Spans";
    if (study->spans.has_switches && !study->spans.has_wait_stacks)
        source->remark = "Without root, BLOCKED_TIME includes the wait for a CPU that follows it.";
}

void span_stacks_deinit(struct span_stacks *stacks)
{
    g_clear_pointer(&stacks->kernel_namer, stack_namer_free);
    g_clear_pointer(&stacks->runtime_namer, stack_namer_free);
    task_stacks_deinit(&stacks->tasks);
    id_map_deinit(&stacks->waker_by_thread);
    id_map_deinit(&stacks->woken);
    id_map_deinit(&stacks->managed_parts);
    id_map_deinit(&stacks->waker_frames);
    vector_deinit(&stacks->path);
}

// The runtime's stacks begin at a thread's first managed frame. Where they are mixed with the
// kernel's, those must too, or each method would be in the tree twice.
static stack_id without_native_start(struct span_stacks *stacks, stack_id stack)
{
    struct stack_table *table = &stacks->source->table;
    uint32_t *cut = id_map_place(&stacks->managed_parts, stack);
    if (*cut == NO_ID) {
        stack_id first = NO_ID, root = NO_ID;
        for (stack_id at = stack; at != NO_ID; root = at, at = stack_table_caller(table, at)) {
            const struct frame_name *name = stack_table_leaf(table, at);
            first = name->kind == FRAME_MANAGED && !name->is_unnamed ? at : first;
        }
        *cut = first == NO_ID || stack_table_leaf(table, root)->kind == FRAME_BROKEN
                   ? stack
                   : stack_table_graft(table, NO_ID, stack, stack_table_caller(table, first));
    }
    return *cut;
}

struct logical_stack span_stacks_own(struct span_stacks *stacks, const struct span *span)
{
    struct logical_stack own = {NO_ID, span->thread};
    if (span->stack == NO_ID)
        return own;
    bool is_kernels = span->kind == SPAN_CPU || stacks->study->spans.has_wait_stacks;
    own.stack = stack_namer_name(is_kernels ? stacks->kernel_namer : stacks->runtime_namer,
                                 span->stack, span->start_ns);
    if (span->kind == SPAN_CPU)
        runtime_labels_apply(&stacks->study->labels, span->thread, span->start_ns, &own.stack);
    if (is_kernels &&
        (!stacks->study->spans.has_wait_stacks || stacks->study->tasks.tasks.count > 0))
        own.stack = without_native_start(stacks, own.stack);
    return task_stacks_stitch(&stacks->tasks, own, span->start_ns);
}

static frame_id waker_label(struct span_stacks *stacks, thread_id id)
{
    uint32_t *frame = id_map_place(&stacks->waker_by_thread, id);
    if (*frame == NO_ID) {
        const struct trace *trace = stacks->study->scan.trace;
        const struct thread *thread = &trace->threads.items[id];
        const struct process *process = trace_process_of(trace, id);
        g_autofree char *text = g_strdup_printf("READIED BY TID(%" PRIu64 ") %s (%" PRIu64 ")", thread->tid,
                                                thread->name ?: process->name ?: "?", process->pid);
        *frame = stack_table_label(&stacks->source->table, text);
    }
    return *frame;
}

// A name of its own keeps the waker's method from being charged with the wait.
static frame_id waker_frame(struct span_stacks *stacks, stack_id stack)
{
    struct stack_table *table = &stacks->source->table;
    uint32_t *frame = id_map_place(&stacks->waker_frames, stack_table_leaf_name(table, stack));
    if (*frame == NO_ID) {
        g_autofree char *text =
            g_strconcat(stack_table_leaf(table, stack)->short_name, " (READIED_BY)", NULL);
        *frame = stack_table_label(table, text);
    }
    return *frame;
}

static stack_id waker_append(struct span_stacks *stacks, stack_id stack, const struct wake *wake)
{
    struct stack_table *table = &stacks->source->table;
    stack = stack_table_join(table, stack, waker_label(stacks, wake->thread));
    if (stacks->detail != WAKER_STACK || wake->stack == NO_ID)
        return stack;
    stack_id waker = stack_namer_name(stacks->kernel_namer, wake->stack, wake->time_ns);
    uint32_t *joined = id_map_place(&stacks->woken, id_pair(stack, waker));
    if (*joined == NO_ID) {
        for (; waker != NO_ID; waker = stack_table_caller(table, waker))
            vector_push(&stacks->path, waker);
        while (stacks->path.count > 0)
            stack = stack_table_join(table, stack,
                                     waker_frame(stacks, stacks->path.items[--stacks->path.count]));
        *joined = stack;
    }
    return *joined;
}

void span_stacks_add(struct span_stacks *stacks, const struct span *span,
                     struct logical_stack stack)
{
    struct stack_source *source = stacks->source;
    if (span->wake != NO_ID && span->kind == SPAN_BLOCKED)
        stack.stack =
            waker_append(stacks, stack.stack, &stacks->study->spans.wakes.items[span->wake]);
    if (stacks->leaves[span->kind] != NO_ID)
        stack.stack = stack_table_join(&source->table, stack.stack, stacks->leaves[span->kind]);
    vector_push(&source->samples,
                (struct sample){span->start_ns, (double)(span->end_ns - span->start_ns) / NS_PER_MS,
                                stack.stack, stack.thread});
}
