#include "analysis/cpu/runtime_sampler.h"

void runtime_sampler_deinit(struct runtime_sampler *sampler)
{
    for (size_t i = 0; i < sampler->processes.count; i++)
        vector_deinit(&sampler->processes.items[i].threads);
    vector_deinit(&sampler->processes);
    vector_deinit(&sampler->threads);
    vector_deinit(&sampler->contexts);
}

static void sample_end(struct sample *sample, int64_t end_ns)
{
    sample->metric = (double)MAX(end_ns - sample->time_ns, 0) * (1.0 / NS_PER_MS);
}

// Ends the samples of threads that the round just over did not see.
static void round_begin(struct runtime_sampler *sampler, struct sampler_process *process,
                        struct stack_source *source, int64_t time_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < process->threads.count; i++) {
        struct sampler_thread *thread = &sampler->threads.items[process->threads.items[i]];
        thread->is_open = thread->round == process->round;
        if (thread->is_open)
            process->threads.items[kept++] = process->threads.items[i];
        else
            sample_end(&source->samples.items[thread->sample], process->round_start_ns);
    }
    process->threads.count = kept;
    process->round = sampler->round_count++;
    process->round_start_ns = time_ns;
}

void runtime_sampler_add(struct runtime_sampler *sampler, struct stack_source *source,
                         const struct trace *trace, const struct event *event, uint32_t stack)
{
    vector_extend_to(&sampler->processes, trace->processes.count);
    vector_extend_to(&sampler->threads, trace->threads.count);
    struct sampler_process *process =
        &sampler->processes.items[trace->threads.items[event->thread].process];
    struct sampler_thread *thread = &sampler->threads.items[event->thread];

    if (process->threads.count == 0 || (thread->is_open && thread->round == process->round))
        round_begin(sampler, process, source, event->time_ns);
    if (thread->is_open)
        sample_end(&source->samples.items[thread->sample], event->time_ns);
    else
        vector_push(&process->threads, event->thread);
    *thread = (struct sampler_thread){true, process->round, source->samples.count};

    vector_push(&sampler->contexts,
                (struct sample_context){process->round, runtime_sample_is_external(event)});
    vector_push(&source->samples, (struct sample){event->time_ns, 0, stack, event->thread});
}

void runtime_sampler_finish(struct runtime_sampler *sampler, struct stack_source *source)
{
    // Nothing follows the last round, so it gets the length that the sampler aims at.
    for (size_t p = 0; p < sampler->processes.count; p++) {
        struct sampler_process *process = &sampler->processes.items[p];
        round_begin(sampler, process, source, process->round_start_ns);
        for (size_t i = 0; i < process->threads.count; i++)
            source->samples.items[sampler->threads.items[process->threads.items[i]].sample].metric =
                1;
    }
}
