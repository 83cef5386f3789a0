#include "analysis/cpu/cpu_estimate.h"

#include "analysis/cpu/cpu_share.h"
#include "analysis/cpu/leaf_role.h"

// `known` holds a role for each name, or 0 until it is first needed.
static enum leaf_role role_of_stack(const struct stack_table *table, stack_id stack, uint8_t *known)
{
    name_id name = stack_table_leaf_name(table, stack);
    if (!known[name])
        known[name] = leaf_role_of(&table->names.items[name]);
    return known[name];
}

// The runtime flags some samples of a blocked thread as managed: on Windows, about a quarter. But
// the place where a thread was once found outside managed code is a call that leaves it.
static bool *external_frames_find(const struct stack_source *source,
                                  const struct sample_context *contexts)
{
    bool *is_external = g_new0(bool, source->table.frames.count);
    for (size_t i = 0; i < source->samples.count; i++) {
        if (contexts[i].is_external)
            is_external[source->table.stacks.items[source->samples.items[i].stack].frame] = true;
    }
    return is_external;
}

// Counts the samples that stay in each round.
static void waits_drop(struct stack_source *source, struct sample_context *contexts,
                       uint32_t *running_by_round)
{
    const struct stack_table *table = &source->table;
    g_autofree uint8_t *known = g_new0(uint8_t, table->names.count);
    g_autofree bool *is_external = external_frames_find(source, contexts);
    size_t kept = 0;
    for (size_t i = 0; i < source->samples.count; i++) {
        struct sample sample = source->samples.items[i];
        struct sample_context context = contexts[i];
        context.is_external = is_external[table->stacks.items[sample.stack].frame];
        enum leaf_role role;
        while ((role = role_of_stack(table, sample.stack, known)) == ROLE_GC_POLL &&
               table->stacks.items[sample.stack].caller != NO_ID) {
            sample.stack = table->stacks.items[sample.stack].caller;
            context.is_external = false; // it left managed code only to be sampled
        }
        if (role == ROLE_WAIT || (role == ROLE_WAIT_IF_EXTERNAL && context.is_external))
            continue;
        running_by_round[context.round]++;
        contexts[kept] = context;
        source->samples.items[kept++] = sample;
    }
    source->samples.count = kept;
}

static void share_by_round(struct stack_source *source, const struct sample_context *contexts,
                           const uint32_t *running_by_round, uint32_t cpu_count)
{
    for (size_t i = 0; i < source->samples.count; i++) {
        uint32_t running = running_by_round[contexts[i].round];
        if (running > cpu_count)
            source->samples.items[i].metric *= (double)cpu_count / running;
    }
}

static size_t count_sampled_processes(const struct runtime_sampler *sampler)
{
    size_t count = 0;
    for (size_t i = 0; i < sampler->processes.count; i++)
        count += sampler->processes.items[i].threads.count > 0;
    return count;
}

void cpu_estimate_apply(struct stack_source *source, struct runtime_sampler *sampler,
                        uint32_t cpu_count)
{
    struct sample_context *contexts = sampler->contexts.items;
    g_autofree uint32_t *running_by_round = g_new0(uint32_t, sampler->round_count);
    waits_drop(source, contexts, running_by_round);

    // Rounds say cheaply which threads ran together, but each process has its own.
    if (cpu_count > 0 && count_sampled_processes(sampler) > 1)
        cpu_share_by_time(source, cpu_count);
    else if (cpu_count > 0)
        share_by_round(source, contexts, running_by_round, cpu_count);

    double total_ms = 0, external_ms = 0;
    for (size_t i = 0; i < source->samples.count; i++) {
        total_ms += source->samples.items[i].metric;
        external_ms += contexts[i].is_external ? source->samples.items[i].metric : 0;
    }

    source->estimate = "CPU time is estimated from the runtime's sampler, which stops threads only "
                       "at safe points and cannot tell running from waiting. Known waits are left "
                       "out. `perfglass run` measures it where the kernel's sampler is allowed.";
    if (external_ms > total_ms / 100) {
        source->remark = arena_printf(&source->arena,
                                      "%.0f%% of the whole trace's estimate was spent outside "
                                      "managed code, where a thread may also have been waiting.",
                                      100 * external_ms / total_ms);
    }
}
