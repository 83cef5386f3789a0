#include "analysis/locks/wait_sources.h"

#include "analysis/locks/wait_log.h"
#include "model/thread_roots.h"

#include <inttypes.h>

static void samples_add(struct stack_source *source, const wait_list *waits, uint64_t lock)
{
    for (size_t i = 0; i < waits->count; i++) {
        const struct wait *wait = &waits->items[i];
        if (lock != 0 && wait->lock != lock)
            continue;
        stack_id stack = wait->stack;
        if (!wait->has_start)
            stack = stack_table_join(&source->table, NO_ID,
                                     stack_table_label(&source->table, "START (not recorded)"));
        vector_push(&source->samples,
                    (struct sample){wait->start_ns, (double)wait->duration_ns / NS_PER_MS, stack,
                                    wait->thread});
    }
}

static bool build(struct trace *trace, bool is_of_locks, uint64_t lock, struct stack_source **out,
                  GError **error)
{
    g_auto(scan) pass = {trace};
    g_auto(wait_log) log = {0};
    wait_log_add_to(&log, &pass);
    if (!scan_run(&pass, error))
        return false;

    g_autoptr(stack_source) source = stack_source_new(UNIT_MS);
    g_autoptr(stack_namer) namer =
        stack_namer_new(&pass.stacks, trace, ROOTS_TRUSTED, &source->table);
    wait_log_finish(&log, namer, &source->table);
    const wait_list *waits = is_of_locks ? &log.locks : &log.handles;
    samples_add(source, waits, lock);
    if (lock != 0 && source->samples.count == 0)
        return fail_usage(
            error, "no thread waited for lock 0x%" PRIx64 "; `perfglass locks` lists them", lock);
    thread_roots_add(source, trace, NULL);
    source->metric_is_span = true;
    source->count_title = "Waits";
    source->duration_ns = trace->duration_ns;
    source->clock = is_of_locks ? "time waiting for locks" : "time waiting on handles";
    source->remark = wait_list_remark(waits, &source->arena);
    if (is_of_locks && !wait_log_has_locks(&log))
        source->not_recorded = NO_CONTENTION_EVENTS;
    if (!is_of_locks && waits->count == 0)
        source->not_recorded =
            "This trace has no WaitHandleWait events. `perfglass run -- COMMAND` "
            "records them from .NET 9 on; `run --thread-time` records every wait.";
    *out = g_steal_pointer(&source);
    return true;
}

bool contention_source_build(struct trace *trace, const struct source_options *options,
                             struct stack_source **source, GError **error)
{
    return build(trace, true, options->lock, source, error);
}

bool wait_source_build(struct trace *trace, const struct source_options *options G_GNUC_UNUSED,
                       struct stack_source **source, GError **error)
{
    return build(trace, false, 0, source, error);
}
