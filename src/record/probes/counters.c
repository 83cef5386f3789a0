#include "record/probes/counters.h"

#include "base/near_names.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define CACHE(cache, operation, result)                                                            \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |    \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

// The periods give a busy core up to about a thousand samples a second. They are prime, so that
// they do not keep step with a loop.
enum {
    OFTEN = 4000037,
    COMMON = 1000003,
    SOMETIMES = 100003,
    SELDOM = 20011,
};

static const struct probe counters[] = {
    {"cycles", HARDWARE(CPU_CYCLES), OFTEN},
    {"cpu-cycles", HARDWARE(CPU_CYCLES), OFTEN},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES), OFTEN},
    {"bus-cycles", HARDWARE(BUS_CYCLES), SOMETIMES},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), COMMON},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), COMMON},
    {"instructions", HARDWARE(INSTRUCTIONS), OFTEN},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS), COMMON},
    {"branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), COMMON},
    {"branch-misses", HARDWARE(BRANCH_MISSES), SELDOM},
    {"cache-references", HARDWARE(CACHE_REFERENCES), SOMETIMES},
    {"cache-misses", HARDWARE(CACHE_MISSES), SELDOM},
    {"L1-dcache-loads", CACHE(L1D, READ, ACCESS), COMMON},
    {"L1-dcache-load-misses", CACHE(L1D, READ, MISS), SOMETIMES},
    {"L1-dcache-stores", CACHE(L1D, WRITE, ACCESS), COMMON},
    {"L1-icache-load-misses", CACHE(L1I, READ, MISS), SOMETIMES},
    {"LLC-loads", CACHE(LL, READ, ACCESS), SOMETIMES},
    {"LLC-load-misses", CACHE(LL, READ, MISS), SELDOM},
    {"LLC-stores", CACHE(LL, WRITE, ACCESS), SOMETIMES},
    {"LLC-store-misses", CACHE(LL, WRITE, MISS), SELDOM},
    {"dTLB-loads", CACHE(DTLB, READ, ACCESS), COMMON},
    {"dTLB-load-misses", CACHE(DTLB, READ, MISS), SELDOM},
    {"dTLB-store-misses", CACHE(DTLB, WRITE, MISS), SELDOM},
    {"iTLB-load-misses", CACHE(ITLB, READ, MISS), SELDOM},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES), 1},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS), 1},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN), 1},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ), 1},
};

const struct probe *counter_get(size_t index)
{
    return index < G_N_ELEMENTS(counters) ? &counters[index] : NULL;
}

static bool period_parse(const char *text, struct probe *probe, GError **error)
{
    // Below this, the kernel throttles a hardware counter or its interrupts take the whole core.
    guint64 least = probe->type == PERF_TYPE_SOFTWARE ? 1 : probe->period / 100, period;
    if (!g_ascii_string_to_unsigned(text, 10, least, INT64_MAX, &period, NULL))
        return fail_usage(
            error, "the period of %s is a whole number from %" G_GUINT64_FORMAT " up, not '%s'",
            probe->name, least, text);
    probe->period = period;
    return true;
}

bool counter_parse(const char *text, GPtrArray *other_names, struct probe *probe, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++) {
        if (g_ascii_strcasecmp(counters[i].name, parts[0]) == 0) {
            *probe = counters[i];
            return !parts[1] || period_parse(parts[1], probe, error);
        }
        g_ptr_array_add(other_names, (char *)counters[i].name);
    }
    g_autofree char *near = near_names(parts[0], other_names);
    return fail_usage(error, "'%s' is not a kernel event; the nearest are %s", text, near);
}

// Sets errno if not.
static bool can_open(const struct probe *probe)
{
    // These happen only in the kernel, so an event that leaves it out opens and gives nothing.
    bool needs_kernel =
        probe->type == PERF_TYPE_TRACEPOINT ||
        (probe->type == PERF_TYPE_SOFTWARE && (probe->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                               probe->config == PERF_COUNT_SW_CPU_MIGRATIONS));
    // Closing a tracepoint waits for the kernel for tens of ms, and they all need the same rights.
    bool is_stood_in_for = probe->type == PERF_TYPE_TRACEPOINT;
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = is_stood_in_for ? PERF_TYPE_SOFTWARE : probe->type,
        .config = is_stood_in_for ? PERF_COUNT_SW_DUMMY : probe->config,
        .sample_period = probe->period,
        .disabled = true,
        .exclude_kernel = !needs_kernel,
    };
    int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return fd >= 0 && close(fd) == 0;
}

bool probe_check(const struct probe *probe, const char *wish, GError **error)
{
    if (can_open(probe))
        return true;
    if (errno == EACCES || errno == EPERM)
        return fail_with(error, "--kernel-events %s needs root or CAP_PERFMON", wish);
    if (errno == ENOENT || errno == EOPNOTSUPP || errno == ENODEV || errno == EINVAL)
        return fail_with(error,
                         "this machine cannot sample the counter %s; most virtual machines have "
                         "no hardware counters, and `perf list hw cache` shows those that it has",
                         wish);
    return fail_errno(error, "--kernel-events %s: perf_event_open", wish);
}
