#include "record/kernel/exit_time.h"

void exit_time_deinit(struct exit_time *time)
{
    exit_time_settle(time, 0);
    vector_deinit(&time->exited);
}

void exit_time_note(struct exit_time *time, struct place exit, int64_t lifetime_ns)
{
    live_process_ref(exit.process);
    exit.time_ns--; // its samples must come before its end
    int64_t most_ns = MIN(lifetime_ns, time->interval_ns * time->cpu_count); // a timer for each CPU
    vector_push(&time->exited, (struct exited_thread){exit, most_ns});
}

void exit_time_settle(struct exit_time *time, int64_t unsampled_ns)
{
    double most_ns = 0;
    for (size_t i = 0; i < time->exited.count; i++)
        most_ns += (double)time->exited.items[i].most_ns;
    double share = CLAMP(((double)unsampled_ns - time->carried_ns) / MAX(most_ns, 1), 0, 1);

    for (size_t i = 0; i < time->exited.count; i++) {
        const struct exited_thread *thread = &time->exited.items[i];
        time->carried_ns += share * (double)thread->most_ns;
        for (; time->carried_ns >= (double)time->interval_ns;
             time->carried_ns -= (double)time->interval_ns)
            cpu_samples_add_label(time->samples, thread->place, LABEL_FOR_EXITED);
        live_process_unref(thread->place.process);
    }
    time->exited.count = 0;
}
