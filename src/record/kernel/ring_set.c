#include "record/kernel/ring_set.h"

#include <errno.h>
#include <unistd.h>

// Rings count as our memory.
enum {
    LARGEST_RING_BYTES = 8 << 20,
    SMALLEST_RING_BYTES = 64 << 10,
    AMPLE_RING_BYTES = 512 << 10, // however many CPUs there are
    ALL_RINGS_BYTES = 32 << 20,   // of one kind
    ALL_PROBES_BYTES = 64 << 20,
};

typedef VECTOR(struct perf_ring_settings) ring_plan;

void ring_set_deinit(struct ring_set *set)
{
    int cause = errno;
    for (size_t i = 0; i < set->rings.count; i++)
        perf_ring_deinit(&set->rings.items[i]);
    vector_deinit(&set->rings);
    errno = cause;
}

static size_t cpu_count(void)
{
    return (size_t)sysconf(_SC_NPROCESSORS_CONF);
}

static void plan_add(ring_plan *plan, struct perf_ring_settings settings, enum ring_kind kind,
                     uint32_t tracepoint)
{
    settings.kind = kind;
    settings.tracepoint = tracepoint;
    settings.ring_bytes = kind == RING_EXITS    ? SMALLEST_RING_BYTES
                          : kind == RING_TIMERS ? AMPLE_RING_BYTES
                                                : LARGEST_RING_BYTES;
    while (settings.ring_bytes * cpu_count() > ALL_RINGS_BYTES &&
           settings.ring_bytes > AMPLE_RING_BYTES)
        settings.ring_bytes /= 2;
    vector_push(plan, settings);
}

static void scheduler_plan(ring_plan *plan, struct perf_ring_settings settings,
                           enum sampling_level level, struct sampling_abilities *abilities)
{
    if (level == LEVEL_TRACEPOINTS) {
        abilities->switching = tracepoint_find("sched/sched_switch", "prev_pid");
        // Only that tracepoint tells which of our threads a wake-up is meant for.
        if (abilities->switching.id != 0)
            abilities->waking = tracepoint_find("sched/sched_waking", "pid");
        // A wake-up by a timer is reported only if it interrupts one of our threads.
        abilities->timing = tracepoint_find("timer/hrtimer_start", "expires");
    }
    abilities->has_switch_stacks = true;
    plan_add(plan, settings, RING_SWITCHES, abilities->switching.id);
    if (abilities->waking.id != 0)
        plan_add(plan, settings, RING_WAKES, abilities->waking.id);
    if (abilities->timing.id != 0)
        plan_add(plan, settings, RING_TIMERS, abilities->timing.id);
}

// Halves the largest of the rings from `first` on. False if they are all as small as can be.
static bool plan_shrink(ring_plan *plan, size_t first)
{
    size_t largest = SMALLEST_RING_BYTES;
    for (size_t i = first; i < plan->count; i++)
        largest = MAX(largest, plan->items[i].ring_bytes);
    if (largest == SMALLEST_RING_BYTES)
        return false;
    for (size_t i = first; i < plan->count; i++)
        plan->items[i].ring_bytes = MIN(plan->items[i].ring_bytes, largest / 2);
    return true;
}

static size_t plan_bytes(const ring_plan *plan, size_t first)
{
    size_t bytes = 0;
    for (size_t i = first; i < plan->count; i++)
        bytes += plan->items[i].ring_bytes * cpu_count();
    return bytes;
}

static void probes_plan(ring_plan *plan, struct perf_ring_settings settings,
                        const struct probes *probes)
{
    size_t first = plan->count;
    settings.kind = RING_PROBE;
    for (; (settings.probe = probes_get(probes, settings.probe_index)); settings.probe_index++) {
        settings.ring_bytes = settings.probe->is_rare           ? AMPLE_RING_BYTES / 2
                              : settings.probe->stack_bytes > 0 ? LARGEST_RING_BYTES
                                                                : LARGEST_RING_BYTES / 4;
        vector_push(plan, settings);
    }
    for (bool may_shrink = true; may_shrink && plan_bytes(plan, first) > ALL_PROBES_BYTES;)
        may_shrink = plan_shrink(plan, first);
}

// All of them, or none.
static enum ring_status rings_open(struct ring_set *set, const ring_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        for (uint32_t cpu = 0; cpu < cpu_count(); cpu++) {
            struct perf_ring ring;
            enum ring_status status = perf_ring_open(&ring, cpu, &plan->items[i]);
            if (status == RING_OPEN) {
                vector_push(&set->rings, ring);
            } else if (status != RING_NO_EVENT || errno != ENODEV) { // that is an offline CPU
                ring_set_deinit(set);
                return status;
            }
        }
    }
    return set->rings.count > 0 ? RING_OPEN : RING_NO_EVENT;
}

bool ring_set_open(struct ring_set *set, const struct sampling_wish *wish,
                   enum sampling_level level, GError **error)
{
    struct perf_ring_settings settings = {.scope = wish->scope->kind,
                                          .sees_kernel = level > LEVEL_USER,
                                          .reports_switches = wish->wants_switches,
                                          .interval_ns = wish->interval_ns};
    set->abilities = (struct sampling_abilities){settings.sees_kernel, wish->wants_switches,
                                                 .has_samples = wish->interval_ns > 0};
    ring_plan plan = {0};
    plan_add(&plan, settings, RING_CPU, 0);
    if (!set->abilities.has_samples && !wish->wants_switches)
        plan.items[0].ring_bytes = AMPLE_RING_BYTES;
    // A CPU's timer runs on from one thread to the next, and so misses no short thread.
    if (set->abilities.has_samples && !scope_is_cpu_wide(settings.scope))
        plan_add(&plan, settings, RING_EXITS, 0);
    if (wish->wants_switches && settings.sees_kernel)
        scheduler_plan(&plan, settings, level, &set->abilities);
    probes_plan(&plan, settings, wish->probes);

    enum ring_status status = rings_open(set, &plan);
    while (status == RING_NO_MEMORY && plan_shrink(&plan, 0))
        status = rings_open(set, &plan);
    if (status == RING_NO_MEMORY)
        error_set_from_errno(error, "no locked memory is left for perf_event (see `ulimit -l`)");
    else if (status == RING_NO_EVENT)
        error_set_from_errno(error, "perf_event_open");
    vector_deinit(&plan);
    return status == RING_OPEN;
}
