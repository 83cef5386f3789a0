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

bool sampler_choose(const struct record_options *options, uint32_t pid,
                    struct perf_sampler **sampler, char **shortfall, GError **error)
{
    if (options->sampler == SAMPLER_RUNTIME)
        return true;
    g_autoptr(GError) cause = NULL;
    if (perf_sampler_open(pid, options->interval_ns, sampler, &cause)) {
        if (!perf_sampler_sees_kernel(*sampler)) {
            *shortfall = g_strdup("Time in the kernel has no stacks, and shows as KERNEL (not "
                                  "sampled). To see into it, run as root or set `sysctl "
                                  "kernel.perf_event_paranoid=1`.");
        }
        return true;
    }
    if (options->sampler == SAMPLER_KERNEL)
        return fail_with(error, "cannot use the kernel's sampler (%s): %s", cause->message,
                         remedy());
    *shortfall = g_strdup_printf(
        "The kernel's sampler is not available (%s), so the .NET runtime's is used: it sees only "
        "managed code, and gives only an estimate of CPU time. To get the better one, %s.",
        cause->message, remedy());
    return true;
}
