#include "record/kernel/ring_set.h"

#include <errno.h>
#include <unistd.h>

enum {
    LARGEST_RING_BYTES = 8 << 20,
    SMALLEST_RING_BYTES = 64 << 10,
    ALL_RINGS_BYTES = 32 << 20, // of one kind; they count as our memory
};

static void rings_close_from(struct ring_set *set, size_t first)
{
    int cause = errno;
    while (set->rings.count > first)
        perf_ring_deinit(&set->rings.items[--set->rings.count]);
    errno = cause;
}

void ring_set_deinit(struct ring_set *set)
{
    rings_close_from(set, 0);
    vector_deinit(&set->rings);
}

// One for each CPU, or none.
static enum ring_status rings_open(struct ring_set *set, const struct perf_ring_settings *settings)
{
    size_t first = set->rings.count;
    for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
        struct perf_ring ring;
        enum ring_status status = perf_ring_open(&ring, (uint32_t)cpu, settings);
        if (status == RING_OPEN) {
            vector_push(&set->rings, ring);
        } else if (status != RING_NO_EVENT || errno != ENODEV) { // that is an offline CPU
            rings_close_from(set, first);
            return status;
        }
    }
    return set->rings.count > first ? RING_OPEN : RING_NO_EVENT;
}

// Settles for rings within the limit on locked memory.
static enum ring_status rings_fit(struct ring_set *set, struct perf_ring_settings settings,
                                  enum ring_kind kind, uint32_t tracepoint)
{
    settings.kind = kind;
    settings.tracepoint = tracepoint;
    settings.ring_bytes = kind == RING_EXITS    ? SMALLEST_RING_BYTES
                          : kind == RING_TIMERS ? 8 * SMALLEST_RING_BYTES
                                                : LARGEST_RING_BYTES;
    while (settings.ring_bytes * sysconf(_SC_NPROCESSORS_CONF) > ALL_RINGS_BYTES &&
           settings.ring_bytes > (size_t)SMALLEST_RING_BYTES * 8)
        settings.ring_bytes /= 2;
    enum ring_status status;
    while ((status = rings_open(set, &settings)) == RING_NO_MEMORY &&
           settings.ring_bytes > SMALLEST_RING_BYTES)
        settings.ring_bytes /= 2;
    return status;
}

static struct tracepoint tracepoint_open(struct ring_set *set, struct perf_ring_settings settings,
                                         enum ring_kind kind, const char *name, const char *field)
{
    struct tracepoint found = tracepoint_find(name, field);
    bool is_open = found.id != 0 && rings_fit(set, settings, kind, found.id) == RING_OPEN;
    return is_open ? found : (struct tracepoint){0};
}

static void scheduler_rings_open(struct ring_set *set, struct perf_ring_settings settings)
{
    struct sampling_abilities *abilities = &set->abilities;
    abilities->switching =
        tracepoint_open(set, settings, RING_SWITCHES, "sched/sched_switch", "prev_pid");
    // Only that tracepoint tells which of our threads a wake-up is meant for.
    if (abilities->switching.id != 0)
        abilities->waking = tracepoint_open(set, settings, RING_WAKES, "sched/sched_waking", "pid");
    // A wake-up by a timer is reported only if it interrupts one of our threads.
    abilities->timing =
        tracepoint_open(set, settings, RING_TIMERS, "timer/hrtimer_start", "expires");
    abilities->has_switch_stacks =
        abilities->switching.id != 0 || rings_fit(set, settings, RING_SWITCHES, 0) == RING_OPEN;
}

bool ring_set_open(struct ring_set *set, uint32_t pid, int64_t interval_ns, bool wants_switches,
                   GError **error)
{
    struct perf_ring_settings settings = {pid, interval_ns, true, wants_switches};
    enum ring_status status = rings_fit(set, settings, RING_EXITS, 0);
    if (status == RING_NO_EVENT) {
        settings.sees_kernel = false;
        status = rings_fit(set, settings, RING_EXITS, 0);
    }
    if (status == RING_OPEN)
        status = rings_fit(set, settings, RING_CPU, 0);
    if (status == RING_NO_MEMORY)
        return fail_errno(error, "no locked memory is left for perf_event (see `ulimit -l`)");
    if (status == RING_NO_EVENT)
        return fail_errno(error, "perf_event_open");

    set->abilities = (struct sampling_abilities){settings.sees_kernel, wants_switches};
    if (wants_switches && settings.sees_kernel)
        scheduler_rings_open(set, settings);
    return true;
}
