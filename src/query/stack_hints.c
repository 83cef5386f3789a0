#include "query/stack_hints.h"

#include "model/selection.h"

#include <inttypes.h>

enum {
    LISTED_PROCESSES = 4,
    LEAST_PERCENT = 5,
};

static void processes_note(const struct trace *trace, const struct stack_profile *profile,
                           struct result *result)
{
    g_autofree double *percents = g_new0(double, trace->processes.count);
    for (size_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        thread_id thread = profile->index->sites[group->site].thread;
        percents[trace->threads.items[thread].process] +=
            100 * group->totals->amount.metric / profile->totals.amount.metric;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    size_t listed = 0;
    for (; listed < LISTED_PROCESSES; listed++) {
        size_t top = 0;
        for (size_t i = 1; i < trace->processes.count; i++)
            top = percents[i] > percents[top] ? i : top;
        if (!(percents[top] >= LEAST_PERCENT))
            break;
        g_autofree char *name = process_program_name(&trace->processes.items[top]);
        g_string_append_printf(text, ", %s (%" PRIu64 ") %.0f%%", name,
                               trace->processes.items[top].pid, percents[top]);
        percents[top] = 0;
    }
    if (listed > 1)
        result_add_note(result,
                        arena_printf(&result->arena,
                                     "This is several processes: %s. --process chooses one.",
                                     text->str + 2));
}

void stack_hints_add(const struct query *query, const struct trace *trace,
                     const struct stack_profile *profile, struct result *result)
{
    if (query_text(query, "thread") || query_text(query, "include"))
        return;
    if (trace->processes.count > 1 && !profile->source->is_timeless &&
        !query_text(query, "process"))
        processes_note(trace, profile, result);
    if (query->is_brief && !query_text(query, "fold") && !query_text(query, "focus"))
        result_add_note(result, profile->source->hint);
}
