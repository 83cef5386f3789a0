#include "analysis/cpu/sample_log.h"

#include "analysis/cpu/cpu_estimate.h"
#include "analysis/cpu/missed_time.h"
#include "model/thread_roots.h"

const char *const NO_CPU_SAMPLES =
    "This trace has no CPU samples. `perfglass run` records them by default, "
    "where the kernel's sampler is allowed or the program is a .NET one.";

double cpu_sample_ms(const struct trace *trace, const struct event *event)
{
    struct universal_value_fields fields;
    if (trace->sampling.interval_ns > 0)
        return (double)trace->sampling.interval_ns / NS_PER_MS;
    return event_decode(event, &fields) ? (double)fields.Value.number : 1;
}

static void on_kernel_sample(void *state, const struct event *event)
{
    struct sample_log *log = state;
    vector_push(&log->kernel->samples,
                (struct sample){event->time_ns, cpu_sample_ms(log->scan->trace, event),
                                scan_stack(log->scan, event), event->thread});
}

static void on_runtime_sample(void *state, const struct event *event)
{
    struct sample_log *log = state;
    runtime_sampler_add(&log->sampler, log->runtime, log->scan->trace, event,
                        scan_stack(log->scan, event));
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    if (event_is(type->identity, PROVIDER_UNIVERSAL_EVENTS, UNIVERSAL_CPU))
        return on_kernel_sample;
    return event_is(type->identity, PROVIDER_CLR_SAMPLER, 0) ? on_runtime_sample : NULL;
}

void sample_log_add_to(struct sample_log *log, struct scan *scan)
{
    *log = (struct sample_log){scan, stack_source_new(UNIT_MS), stack_source_new(UNIT_MS)};
    scan_add(scan, (struct event_subscriber){subscribe, log}, SCAN_BY_THREAD);
}

void sample_log_finish(struct sample_log *log)
{
    runtime_sampler_finish(&log->sampler, log->runtime);
    log->kernel->duration_ns = log->runtime->duration_ns = log->scan->trace->duration_ns;
    log->kernel->metric_is_span = log->runtime->metric_is_span = true;
}

void sample_log_deinit(struct sample_log *log)
{
    stack_source_free(log->kernel);
    stack_source_free(log->runtime);
    runtime_sampler_deinit(&log->sampler);
}

bool sample_log_uses_kernel(const struct sample_log *log)
{
    return log->kernel->samples.count > 0 ||
           (log->scan->trace->sampling.was_on && log->runtime->samples.count == 0);
}

struct stack_source *sample_log_take_wall_clock(struct sample_log *log)
{
    struct stack_source *source = g_steal_pointer(&log->runtime);
    address_stacks_resolve(&log->scan->stacks, log->scan->trace, ROOTS_TRUSTED, source);
    thread_roots_add(source, log->scan->trace, NULL);
    source->clock = "wall-clock time";
    return source;
}

struct stack_source *sample_log_take_cpu(struct sample_log *log)
{
    const struct trace *trace = log->scan->trace;
    struct stack_source *source;
    if (sample_log_uses_kernel(log)) {
        source = g_steal_pointer(&log->kernel);
        address_stacks_resolve(&log->scan->stacks, trace, kernel_root_check(trace), source);
        missed_time_spread(source, trace->threads.count);
        g_autofree double *cpu_ms = g_new0(double, trace->threads.count + 1);
        for (size_t i = 0; i < source->samples.count; i++)
            cpu_ms[source->samples.items[i].thread] += source->samples.items[i].metric;
        thread_roots_add(source, trace, cpu_ms);
    } else {
        source = sample_log_take_wall_clock(log);
        if (source->samples.count == 0)
            source->not_recorded = NO_CPU_SAMPLES;
        else
            cpu_estimate_apply(source, &log->sampler, trace->cpu_count);
    }
    source->clock = "CPU time";
    return source;
}
