#include "analysis/cpu/cpu_sources.h"

#include "analysis/cpu/runtime_labels.h"
#include "analysis/cpu/sample_log.h"

bool cpu_source_build(struct trace *trace, const struct source_options *options G_GNUC_UNUSED,
                      struct stack_source **source, GError **error)
{
    g_auto(scan) pass = {trace};
    g_auto(sample_log) samples = {0};
    g_auto(runtime_labels) labels = {0};
    sample_log_add_to(&samples, &pass);
    runtime_labels_add_to(&labels, &pass);
    if (!scan_run(&pass, error))
        return false;
    sample_log_finish(&samples);
    bool sees_runtime = sample_log_uses_kernel(&samples);
    *source = sample_log_take_cpu(&samples);
    if (sees_runtime)
        runtime_labels_classify(&labels, *source);
    return true;
}

bool samples_source_build(struct trace *trace, const struct source_options *options G_GNUC_UNUSED,
                          struct stack_source **source, GError **error)
{
    g_auto(scan) pass = {trace};
    g_auto(sample_log) samples = {0};
    sample_log_add_to(&samples, &pass);
    if (!scan_run(&pass, error))
        return false;
    sample_log_finish(&samples);
    bool is_kernel = sample_log_uses_kernel(&samples);
    struct stack_source *built =
        is_kernel ? sample_log_take_cpu(&samples) : sample_log_take_wall_clock(&samples);
    for (size_t i = 0; i < built->samples.count; i++)
        built->samples.items[i].metric = 1;
    built->unit = UNIT_COUNT;
    built->metric_is_span = false;
    built->clock = is_kernel ? "CPU samples" : "thread samples";
    if (!is_kernel && built->samples.count == 0)
        built->not_recorded = NO_CPU_SAMPLES;
    else if (!is_kernel)
        built->remark = "The runtime's sampler also samples threads that are waiting.";
    *source = built;
    return true;
}
