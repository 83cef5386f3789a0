#include "record/kernel/kernel_time.h"

// A switch takes this long at most, between the records of the thread that goes and the next.
enum {
    HANDOVER_NS = 4000
};

void kernel_time_forget(struct kernel_time *time)
{
    for (size_t cpu = 0; cpu < time->running.count; cpu++)
        g_clear_pointer(&time->running.items[cpu].process, live_process_unref);
}

void kernel_time_deinit(struct kernel_time *time)
{
    kernel_time_forget(time);
    vector_deinit(&time->running);
}

// Adds the time that the CPU's thread has run, less `sampled_ns`, and turns it into samples.
static void count_up_to(struct kernel_time *time, struct place *running, int64_t time_ns,
                        int64_t sampled_ns)
{
    struct live_process *process = running->process;
    struct live_thread *thread = live_process_thread(process, running->tid);
    vector_extend_to(&thread->unsampled_ns, running->cpu + 1);
    int64_t *unsampled_ns = &thread->unsampled_ns.items[running->cpu];
    int64_t change_ns = time_ns - running->time_ns - sampled_ns;
    *unsampled_ns += change_ns;
    process->unsampled_ns += change_ns;

    // Threads of one process can inherit each other's timer at a switch, so one thread's missing
    // tick may be another's extra. It counts only if the process lacks it too. The margin allows
    // for a tick that is a little late.
    int64_t due_ns = time->interval_ns + time->interval_ns / 8;
    while (*unsampled_ns >= due_ns && process->unsampled_ns >= due_ns) {
        struct place place = *running;
        place.time_ns = MAX(running->time_ns, time_ns - *unsampled_ns);
        cpu_samples_add_label(time->samples, place, LABEL_FOR_KERNEL);
        thread->sample_count++;
        *unsampled_ns -= time->interval_ns;
        process->unsampled_ns -= time->interval_ns;
    }
    running->time_ns = time_ns;
}

static struct place *running_on(struct kernel_time *time, uint32_t cpu)
{
    vector_extend_to(&time->running, cpu + 1);
    return &time->running.items[cpu];
}

void kernel_time_switch_in(struct kernel_time *time, struct place place)
{
    struct place *running = running_on(time, place.cpu);
    if (!running->process && place.time_ns - running->time_ns < HANDOVER_NS)
        place.time_ns = running->time_ns;
    live_process_ref(place.process);
    g_clear_pointer(&running->process, live_process_unref);
    *running = place;
}

void kernel_time_switch_out(struct kernel_time *time, uint32_t cpu, int64_t time_ns)
{
    struct place *running = running_on(time, cpu);
    if (running->process)
        count_up_to(time, running, time_ns, 0);
    g_clear_pointer(&running->process, live_process_unref);
}

void kernel_time_sampled(struct kernel_time *time, struct place place)
{
    struct place *running = running_on(time, place.cpu);
    if (running->process == place.process && running->tid == place.tid)
        count_up_to(time, running, place.time_ns, time->interval_ns);
    else
        kernel_time_switch_in(time, place);
}

void kernel_time_advance(struct kernel_time *time, int64_t time_ns)
{
    for (size_t cpu = 0; cpu < time->running.count; cpu++) {
        struct place *running = &time->running.items[cpu];
        if (running->process && running->time_ns < time_ns)
            count_up_to(time, running, time_ns, 0);
    }
}
