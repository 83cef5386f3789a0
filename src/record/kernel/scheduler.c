#include "record/kernel/scheduler.h"

#include <sys/stat.h>

// PROC_PID_INIT_INO: the inode of the first PID namespace.
#define FIRST_PID_NAMESPACE 0xeffffffc

void scheduler_init(struct scheduler *scheduler, struct unwinder *unwinder,
                    const struct perf_sampler *sampler)
{
    struct stat status;
    *scheduler = (struct scheduler){
        unwinder, perf_sampler_abilities(sampler), perf_sampler_clock_shift_ns(sampler),
        stat("/proc/self/ns/pid", &status) == 0 && status.st_ino == FIRST_PID_NAMESPACE};
}

void scheduler_deinit(struct scheduler *scheduler)
{
    id_map_deinit(&scheduler->tid_by_kernel_tid);
}

static void kernel_tid_learn(struct scheduler *scheduler, struct live_thread *thread,
                             uint32_t kernel_tid)
{
    thread->kernel_tid = kernel_tid;
    *id_map_place(&scheduler->tid_by_kernel_tid, kernel_tid) = thread->tid;
}

void scheduler_adopt(struct scheduler *scheduler, struct live_thread *thread)
{
    if (scheduler->abilities.waking.id != 0 && scheduler->has_kernel_tids)
        kernel_tid_learn(scheduler, thread, thread->tid);
}

void scheduler_forget(struct scheduler *scheduler, const struct live_thread *thread)
{
    id_map_remove(&scheduler->tid_by_kernel_tid, thread->kernel_tid);
}

void scheduler_note(struct scheduler *scheduler, struct place place, enum entry_kind kind)
{
    if (scheduler->abilities.has_switches)
        timeline_add(scheduler->unwinder->timeline, &(struct timeline_entry){place, .kind = kind});
}

void scheduler_switch_sample(struct scheduler *scheduler, struct place place,
                             const struct perf_record *sample)
{
    if (scheduler->abilities.waking.id != 0) {
        struct tracepoint_hit hit = tracepoint_read(scheduler->abilities.switching, sample->text);
        kernel_tid_learn(scheduler, live_process_thread(place.process, place.tid),
                         cursor_u32(&hit.field));
    }
    unwinder_add(scheduler->unwinder, (struct timeline_entry){place, .kind = ENTRY_SWITCH_STACK},
                 sample);
}

void scheduler_wake_sample(struct scheduler *scheduler, struct place place,
                           const struct perf_record *sample)
{
    struct tracepoint_hit hit = tracepoint_read(scheduler->abilities.waking, sample->text);
    // The idle task only finishes the work of interrupts.
    hit.is_in_interrupt |= place.tid == 0 && scheduler->has_kernel_tids;
    struct timeline_entry entry = {
        place, .kind = hit.is_in_interrupt ? ENTRY_WAKE_BY_INTERRUPT : ENTRY_WAKE,
        .woken_tid = id_map_get(&scheduler->tid_by_kernel_tid, cursor_u32(&hit.field))};
    if (entry.woken_tid == NO_ID)
        return;
    if (hit.is_in_interrupt)
        timeline_add(scheduler->unwinder->timeline, &entry);
    else
        unwinder_add(scheduler->unwinder, entry, sample);
}

void scheduler_timer_sample(struct scheduler *scheduler, struct place place,
                            const struct perf_record *sample)
{
    struct tracepoint_hit hit = tracepoint_read(scheduler->abilities.timing, sample->text);
    int64_t latest_ns = (int64_t)(cursor_u64(&hit.field) + scheduler->clock_shift_ns),
            earliest_ns = (int64_t)(cursor_u64(&hit.field) + scheduler->clock_shift_ns);
    // Only the timeout of a wait has slack. One on another clock lies far off, and is never met.
    if (!hit.is_in_interrupt && earliest_ns < latest_ns && place.time_ns < latest_ns)
        timeline_add(
            scheduler->unwinder->timeline,
            &(struct timeline_entry){place, .kind = ENTRY_TIMEOUT, .deadline_ns = latest_ns});
}
