#include "record/kernel/exit_time.h"

void exit_time_deinit(struct exit_time *time)
{
    time->share = 0;
    exit_time_settle(time, INT64_MAX);
    vector_deinit(&time->exited);
}

void exit_time_note(struct exit_time *time, struct place exit, uint64_t sample_count)
{
    live_process_ref(exit.process);
    exit.time_ns--; // its samples must come before its end
    vector_push(&time->exited,
                (struct exited_thread){exit, -(int64_t)sample_count * time->interval_ns});
}

void exit_time_count(struct exit_time *time, uint32_t tid, int64_t cpu_ns)
{
    for (size_t i = time->exited.count; i-- > 0;) {
        if (time->exited.items[i].place.tid == tid) {
            time->exited.items[i].unsampled_ns += cpu_ns;
            return;
        }
    }
}

void exit_time_limit(struct exit_time *time, int64_t unsampled_ns)
{
    struct exited_thread *exited = time->exited.items;
    double owed_ns = 0;
    for (size_t i = 0; i < time->exited.count; i++)
        owed_ns += (double)MAX(exited[i].unsampled_ns, 0);
    time->share = CLAMP(((double)unsampled_ns - time->carried_ns) / MAX(owed_ns, 1), 0, 1);
}

void exit_time_settle(struct exit_time *time, int64_t until_ns)
{
    struct exited_thread *exited = time->exited.items;
    size_t kept = 0;
    for (size_t i = 0; i < time->exited.count; i++) {
        if (exited[i].place.time_ns > until_ns) {
            exited[kept++] = exited[i];
            continue;
        }
        time->carried_ns += time->share * (double)MAX(exited[i].unsampled_ns, 0);
        while (time->carried_ns >= (double)time->interval_ns) {
            cpu_samples_add_label(time->samples, exited[i].place, LABEL_FOR_EXITED);
            time->carried_ns -= (double)time->interval_ns;
        }
        live_process_unref(exited[i].place.process);
    }
    time->exited.count = kept;
}
