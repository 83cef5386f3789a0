#include "analysis/cpu/cpu_sources.h"

#include "analysis/cpu/cpu_estimate.h"
#include "analysis/cpu/runtime_sampler.h"
#include "base/cursor.h"
#include "model/address_stacks.h"
#include "model/thread_roots.h"

// Both kinds of sample, since only the end of the scan tells which the trace has.
struct gathering {
    const struct trace *trace;
    struct address_stacks stacks;
    struct stack_source *kernel;
    struct stack_source *runtime;
    struct runtime_sampler sampler;
};

static void on_kernel_sample(void *state, const struct event *event)
{
    struct gathering *gathering = state;
    double ms = (double)gathering->trace->sampling.interval_ns / NS_PER_MS;
    if (ms == 0) {
        struct universal_value_fields fields;
        ms = event_decode(event, &fields) ? (double)fields.Value.number : 1;
    }
    uint32_t stack = address_stacks_add(&gathering->stacks, gathering->trace, event);
    vector_push(&gathering->kernel->samples,
                (struct sample){event->time_ns, ms, stack, event->thread});
}

static void on_runtime_sample(void *state, const struct event *event)
{
    struct gathering *gathering = state;
    runtime_sampler_add(&gathering->sampler, gathering->runtime, gathering->trace, event,
                        address_stacks_add(&gathering->stacks, gathering->trace, event));
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    if (event_is(type->identity, PROVIDER_UNIVERSAL_EVENTS, UNIVERSAL_CPU))
        return on_kernel_sample;
    return event_is(type->identity, PROVIDER_CLR_SAMPLER, 0) ? on_runtime_sample : NULL;
}

static bool gather(struct gathering *gathering, struct trace *trace, GError **error)
{
    gathering->trace = trace;
    gathering->kernel = stack_source_new(UNIT_MS);
    gathering->runtime = stack_source_new(UNIT_MS);
    if (!trace_scan(trace, &(struct event_subscriber){subscribe, gathering}, error))
        return false;
    runtime_sampler_finish(&gathering->sampler, gathering->runtime);
    gathering->kernel->duration_ns = gathering->runtime->duration_ns = trace->duration_ns;
    gathering->kernel->metric_is_span = gathering->runtime->metric_is_span = true;
    return true;
}

typedef struct gathering gathering;

static void gathering_deinit(struct gathering *self)
{
    address_stacks_deinit(&self->stacks);
    stack_source_free(self->kernel);
    stack_source_free(self->runtime);
    runtime_sampler_deinit(&self->sampler);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gathering, gathering_deinit)

static struct stack_source *kernel_source_take(struct gathering *self)
{
    struct stack_source *source = g_steal_pointer(&self->kernel);
    const struct trace *trace = self->trace;
    address_stacks_resolve(&self->stacks, trace,
                           trace->sampling.marks_broken_stacks ? ROOTS_TRUSTED : ROOTS_CHECKED,
                           source);
    g_autofree double *cpu_ms = g_new0(double, trace->threads.count + 1);
    for (size_t i = 0; i < source->samples.count; i++)
        cpu_ms[source->samples.items[i].thread] += source->samples.items[i].metric;
    thread_roots_add(source, trace, cpu_ms);
    source->clock = "CPU time";
    return source;
}

static struct stack_source *runtime_source_take(struct gathering *self)
{
    struct stack_source *source = g_steal_pointer(&self->runtime);
    address_stacks_resolve(&self->stacks, self->trace, ROOTS_TRUSTED, source);
    thread_roots_add(source, self->trace, NULL);
    source->clock = "wall-clock time";
    return source;
}

static bool uses_kernel_samples(const struct gathering *self)
{
    return self->kernel->samples.count > 0 ||
           (self->trace->sampling.was_on && self->runtime->samples.count == 0);
}

static const char *const NO_SAMPLES =
    "This trace has no CPU samples. `perfglass run -- COMMAND` records them.";

bool cpu_source_build(struct trace *trace, const struct source_options *options G_GNUC_UNUSED,
                      struct stack_source **source, GError **error)
{
    g_auto(gathering) found = {0};
    if (!gather(&found, trace, error))
        return false;
    if (uses_kernel_samples(&found)) {
        *source = kernel_source_take(&found);
        return true;
    }
    *source = runtime_source_take(&found);
    (*source)->clock = "CPU time";
    if ((*source)->samples.count == 0)
        (*source)->not_recorded = NO_SAMPLES;
    else
        cpu_estimate_apply(*source, &found.sampler, trace->cpu_count);
    return true;
}

bool samples_source_build(struct trace *trace, const struct source_options *options G_GNUC_UNUSED,
                          struct stack_source **source, GError **error)
{
    g_auto(gathering) found = {0};
    if (!gather(&found, trace, error))
        return false;
    bool is_kernel = uses_kernel_samples(&found);
    struct stack_source *built =
        is_kernel ? kernel_source_take(&found) : runtime_source_take(&found);
    for (size_t i = 0; i < built->samples.count; i++)
        built->samples.items[i].metric = 1;
    built->unit = UNIT_COUNT;
    built->metric_is_span = false;
    built->clock = is_kernel ? "CPU samples" : "thread samples";
    if (!is_kernel && built->samples.count == 0)
        built->not_recorded = NO_SAMPLES;
    else if (!is_kernel)
        built->remark = "The runtime's sampler also samples threads that are waiting.";
    *source = built;
    return true;
}

bool thread_time_source_build(struct trace *trace,
                              const struct source_options *options G_GNUC_UNUSED,
                              struct stack_source **source, GError **error)
{
    g_auto(gathering) found = {0};
    if (!gather(&found, trace, error))
        return false;
    *source = runtime_source_take(&found);
    if ((*source)->samples.count == 0) {
        (*source)->not_recorded =
            "This trace has no samples of waiting threads. "
            "`perfglass run --sampler runtime -- COMMAND` records them, as does dotnet-trace.";
    }
    return true;
}
