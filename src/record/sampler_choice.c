#include "record/sampler_choice.h"

#include "record/target/proc_files.h"

#include <unistd.h>

// The highest values of kernel.perf_event_paranoid that allow these.
enum {
    PARANOID_CPU_WIDE = 0,
    PARANOID_USER_ONLY = 2
};

static bool has_closed_root(const struct scope *scope)
{
    for (size_t i = 0; scope->kind == SCOPE_PROCESSES && i < scope->roots.count; i++) {
        if (proc_is_closed_to_us(scope->roots.items[i].pid))
            return true;
    }
    return false;
}

static const char *remedy(const struct scope *scope)
{
    int64_t paranoid = proc_kernel_setting("perf_event_paranoid", PARANOID_USER_ONLY);
    if (scope_is_cpu_wide(scope->kind) && paranoid > PARANOID_CPU_WIDE && geteuid() != 0)
        return "run as root or with CAP_PERFMON, set `sysctl kernel.perf_event_paranoid=0`, or "
               "name your own processes with --pid or --process";
    if (has_closed_root(scope))
        return "run as root: the kernel hides a program that is set-user-id or has capabilities";
    if (paranoid > PARANOID_USER_ONLY && !scope_is_cpu_wide(scope->kind))
        return "run as root, or set `sysctl kernel.perf_event_paranoid=2` (1 to see kernel code)";
    return "allow the perf_event_open system call; in a container, add CAP_PERFMON";
}

#define KERNEL_UNSEEN                                                                              \
    "Time in the kernel has no stacks: it shows as KERNEL (not sampled), and is missing from the " \
    "functions that made the system calls. "
#define TO_SEE_KERNEL "run as root or set `sysctl kernel.perf_event_paranoid=1`."

static const char *kernel_shortfall(struct sampling_abilities abilities)
{
    if (!abilities.has_samples)
        return NULL;
    if (abilities.has_switches && !abilities.has_switch_stacks)
        return KERNEL_UNSEEN
            "Waits have a stack only if the .NET runtime's sampler meets them, "
            "which itself slows the program, and no waker. For all of these, " TO_SEE_KERNEL;
    if (!abilities.sees_kernel)
        return KERNEL_UNSEEN "To see into it, " TO_SEE_KERNEL;
    if (abilities.has_switches && abilities.waking.id == 0)
        return "Who woke a thread is not recorded, nor how long it then waited for a CPU: that "
               "needs root, or a readable /sys/kernel/tracing.";
    return NULL;
}

static void kernel_describe(struct samplers *chosen)
{
    struct sampling_abilities abilities = perf_sampler_abilities(chosen->kernel);
    chosen->uses_runtime = abilities.has_switches && !abilities.has_switch_stacks;
    const char *shortfall = kernel_shortfall(abilities);
    unsigned hidden_count = perf_sampler_hidden_count(chosen->kernel);
    chosen->shortfall =
        hidden_count == 0
            ? g_strdup(shortfall)
            : g_strdup_printf("Of the descendants, %u cannot be recorded without root.%s%s",
                              hidden_count, shortfall ? " " : "", shortfall ?: "");
}

bool samplers_choose(const struct record_options *options, const struct scope *scope,
                     const struct probes *probes, struct samplers *chosen, GError **error)
{
    *chosen = (struct samplers){0};
    chosen->uses_runtime = chosen->takes_samples =
        options->profile->has_stacks && options->sampler != SAMPLER_NONE;
    const struct probe *probe = probes_get(probes, 0);
    if (probe && options->sampler == SAMPLER_RUNTIME)
        return fail_usage(error, "the kernel's events need perf_event, so they cannot go with "
                                 "--sampler runtime; use --sampler none or kernel");
    if (!probe && (options->sampler == SAMPLER_RUNTIME || !chosen->takes_samples))
        return true;

    struct sampling_wish wish = {scope, probes, chosen->takes_samples ? options->interval_ns : 0,
                                 chosen->takes_samples && options->has_thread_time};
    g_autoptr(GError) cause = NULL;
    bool is_denied = false;
    if (perf_sampler_open(&wish, &chosen->kernel, &is_denied, &cause)) {
        kernel_describe(chosen);
        return true;
    }
    if (!is_denied)
        return fail_with(error, "%s", cause->message);
    if (probe || options->sampler == SAMPLER_KERNEL)
        return fail_with(error, "cannot %s%s (%s): %s", probe ? "record " : "use ",
                         probe ? probe->name : "the kernel's sampler", cause->message,
                         remedy(scope));
    chosen->shortfall = g_strdup_printf(
        "The kernel's sampler is not available (%s), so the .NET runtime's is used: it sees only "
        "managed code, keeps its own interval, and gives only an estimate of CPU time. To get the "
        "better one, %s.",
        cause->message, remedy(scope));
    return true;
}
