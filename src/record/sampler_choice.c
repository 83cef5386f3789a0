#include "record/sampler_choice.h"

#include "record/target/proc_files.h"

enum {
    PARANOID_USER_ONLY = 2
};

static const char *remedy(void)
{
    if (proc_kernel_setting("perf_event_paranoid", PARANOID_USER_ONLY) > PARANOID_USER_ONLY)
        return "run as root, or set `sysctl kernel.perf_event_paranoid=2` (1 to see kernel code)";
    return "allow the perf_event_open system call; in a container, add CAP_PERFMON";
}

#define KERNEL_UNSEEN                                                                              \
    "Time in the kernel has no stacks: it shows as KERNEL (not sampled), and is missing from the " \
    "functions that made the system calls. "
#define TO_SEE_KERNEL "run as root or set `sysctl kernel.perf_event_paranoid=1`."

static const char *kernel_shortfall(struct sampling_abilities abilities)
{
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

bool samplers_choose(const struct record_options *options, const struct scope *scope,
                     const struct probes *probes G_GNUC_UNUSED, struct samplers *chosen,
                     GError **error)
{
    *chosen = (struct samplers){0};
    chosen->uses_runtime = chosen->takes_samples =
        options->profile->has_stacks && options->sampler != SAMPLER_NONE;
    if (options->sampler == SAMPLER_RUNTIME || !chosen->takes_samples)
        return true;
    g_autoptr(GError) cause = NULL;
    if (perf_sampler_open(scope->command_pid, options->interval_ns, options->has_thread_time,
                          &chosen->kernel, &cause)) {
        struct sampling_abilities abilities = perf_sampler_abilities(chosen->kernel);
        chosen->uses_runtime = abilities.has_switches && !abilities.has_switch_stacks;
        chosen->shortfall = g_strdup(kernel_shortfall(abilities));
        return true;
    }
    if (options->sampler == SAMPLER_KERNEL)
        return fail_with(error, "cannot use the kernel's sampler (%s): %s", cause->message,
                         remedy());
    chosen->shortfall = g_strdup_printf(
        "The kernel's sampler is not available (%s), so the .NET runtime's is used: it sees only "
        "managed code, keeps its own interval, and gives only an estimate of CPU time. To get the "
        "better one, %s.",
        cause->message, remedy());
    return true;
}
