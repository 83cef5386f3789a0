#include "record/kernel/kernel_source.h"

#include "model/ids.h"
#include "record/clock.h"
#include "record/kernel/exit_time.h"
#include "record/kernel/kernel_time.h"
#include "record/kernel/scheduler.h"
#include "record/target/proc_files.h"

#include <glib-unix.h>

// The counts of an exited thread have all come by then.
#define EXIT_COUNTS_NS (20 * (int64_t)NS_PER_MS)

struct kernel_source {
    struct perf_sampler *sampler;
    unsigned watch;
    const char *const *command; // NULL once it has started
    struct process_table *processes;
    struct recording *recording;
    struct recorded_type *exit_type;
    struct unwinder unwinder;
    struct cpu_samples samples;
    struct scheduler scheduler;
    bool sees_kernel;
    struct kernel_time unseen; // unused if it does
    struct exit_time exits;
    uint64_t lost_count;
    bool has_lost, has_stopped;
};

static struct live_thread *thread_start(struct live_process *process, uint32_t tid)
{
    struct live_thread *thread = live_process_thread(process, tid);
    process->running_threads += !thread->is_running;
    thread->is_running = true;
    return thread;
}

static void thread_rename(struct live_thread *thread, const char *name)
{
    thread->is_name_written &= strcmp(thread->name, name) == 0;
    g_strlcpy(thread->name, name, sizeof thread->name);
}

static void on_exec(struct kernel_source *source, const struct perf_record *record, uint32_t cpu)
{
    struct place place = {process_table_find(source->processes, record->pid), record->tid, cpu,
                          record->time_ns};
    kernel_time_switch_out(&source->unseen, cpu, record->time_ns);
    struct live_process *before = place.process ? live_process_ref(place.process) : NULL;
    if (before)
        scheduler_note(&source->scheduler, place, ENTRY_THREAD_END);

    const char *name = (const char *)record->text.data;
    place.process = process_table_add(source->processes, record->pid, name);
    struct live_thread *thread = thread_start(place.process, record->tid);
    if (before) {
        thread->sample_count = live_process_thread(before, record->tid)->sample_count;
        live_process_follow(place.process, before);
        live_process_unref(before);
    }
    thread_rename(thread, name);
    if (source->command)
        live_process_set_arguments(place.process, g_steal_pointer(&source->command));
    else
        live_process_read_command_line(place.process);
    if (!source->sees_kernel)
        kernel_time_switch_in(&source->unseen, place);
    // A wait of no length tells readers that the thread of this new program is running.
    scheduler_note(&source->scheduler, place, ENTRY_PREEMPT);
    scheduler_note(&source->scheduler, place, ENTRY_RUN);
}

static void on_fork(struct kernel_source *source, const struct perf_record *record, uint32_t cpu)
{
    struct live_process *parent =
        process_table_get(source->processes, record->parent.pid, record->time_ns);
    struct live_process *process = parent;
    if (record->pid != parent->pid) {
        process = process_table_add(source->processes, record->pid, parent->name);
        process->command_line = g_strdup(parent->command_line);
        process->is_copy = true;
        address_space_copy(&process->space, &parent->space);
    }
    g_autofree char *name = g_strdup(live_process_thread(parent, record->parent.tid)->name);
    struct live_thread *thread = thread_start(process, record->tid);
    thread->sample_count = 0;
    thread_rename(thread, name);
    if (process->has_inner_ids) // while the new thread lives
        proc_thread_ids_read(process->pid, &process->tid_by_inner);
    scheduler_note(&source->scheduler, (struct place){process, record->tid, cpu, record->time_ns},
                   ENTRY_PREEMPT);
}

static void on_thread_exit(struct kernel_source *source, struct place place)
{
    kernel_time_switch_out(&source->unseen, place.cpu, place.time_ns);
    struct live_thread *thread = thread_start(place.process, place.tid);
    thread->is_running = false;
    exit_time_note(&source->exits, place, thread->sample_count);
    struct timeline *timeline = &source->recording->timeline;
    timeline_add(timeline, &(struct timeline_entry){place, .kind = ENTRY_THREAD_END});
    if (--place.process->running_threads > 0)
        return;
    // The kernel ends our events at the exec of such a program, which looks like its exit.
    if (place.process->space.current.count == 0) {
        warnings_add(&source->recording->warnings,
                     "%s and its children are not recorded: it is set-user-id, has capabilities or "
                     "cannot be read, and the kernel hides such programs.",
                     place.process->name);
    }
    timeline_add(timeline, &(struct timeline_entry){place, source->exit_type});
    process_table_remove(source->processes, place.process);
}

static void on_mapping(struct kernel_source *source, struct live_process *process,
                       const struct perf_record *record)
{
    const struct perf_mapping *mapping = &record->mapping;
    struct code_file *file = code_files_acquire(source->processes->files, process->pid,
                                                (const char *)record->text.data, mapping->inode);
    live_process_map(process,
                     (struct live_mapping){mapping->start, mapping->start + mapping->size,
                                           mapping->offset, file, record->time_ns, INT64_MAX});
}

static void on_sample(struct kernel_source *source, struct place place,
                      const struct perf_record *record)
{
    thread_start(place.process, place.tid);
    cpu_samples_add(&source->samples, place, record);
    if (!source->sees_kernel)
        kernel_time_sampled(&source->unseen, place);
}

static void on_switch(struct kernel_source *source, struct place place, uint16_t misc)
{
    enum entry_kind kind = !(misc & PERF_RECORD_MISC_SWITCH_OUT)        ? ENTRY_RUN
                           : misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? ENTRY_PREEMPT
                                                                        : ENTRY_BLOCK;
    scheduler_note(&source->scheduler, place, kind);
    if (kind == ENTRY_RUN && !source->sees_kernel)
        kernel_time_switch_in(&source->unseen, place);
}

static void on_task_record(struct kernel_source *source, const struct perf_record *record,
                           uint32_t cpu)
{
    struct place place = {process_table_get(source->processes, record->pid, record->time_ns),
                          record->tid, cpu, record->time_ns};
    if (record->type == PERF_RECORD_SAMPLE)
        on_sample(source, place, record);
    else if (record->type == PERF_RECORD_MMAP2)
        on_mapping(source, place.process, record);
    else if (record->type == PERF_RECORD_COMM)
        thread_rename(thread_start(place.process, place.tid), (const char *)record->text.data);
    else if (record->type == PERF_RECORD_EXIT)
        on_thread_exit(source, place);
    else if (record->type == PERF_RECORD_SWITCH)
        on_switch(source, place, record->misc);
}

static void on_side_record(struct kernel_source *source, const struct perf_record *record,
                           uint32_t cpu, enum ring_kind kind)
{
    struct place place = {process_table_find(source->processes, record->pid), record->tid, cpu,
                          record->time_ns};
    if (record->type == PERF_RECORD_READ) {
        exit_time_count(&source->exits, record->tid, (int64_t)record->task_count);
    } else if (record->type == PERF_RECORD_LOST && kind != RING_EXITS) {
        warnings_add(&source->recording->warnings,
                     "Threads switched too often to keep every stack, so some waits lack their "
                     "stack or their waker. Their times are right.");
    } else if (record->type == PERF_RECORD_SAMPLE && place.process) {
        (kind == RING_WAKES    ? scheduler_wake_sample
         : kind == RING_TIMERS ? scheduler_timer_sample
                               : scheduler_switch_sample)(&source->scheduler, place, record);
    }
}

static void on_record(void *state, const struct perf_record *record, uint32_t cpu,
                      enum ring_kind kind)
{
    struct kernel_source *source = state;
    if (record->type == PERF_RECORD_SWITCH && record->misc & PERF_RECORD_MISC_SWITCH_OUT)
        kernel_time_switch_out(&source->unseen, cpu, record->time_ns);

    if (kind != RING_CPU) {
        on_side_record(source, record, cpu, kind);
    } else if (record->type == PERF_RECORD_LOST) {
        source->recording->lost_events += record->lost_count;
        source->lost_count += record->lost_count;
        source->has_lost = true;
        kernel_time_forget(&source->unseen);
    } else if (record->type == PERF_RECORD_THROTTLE) {
        warnings_add(&source->recording->warnings,
                     "The kernel throttled sampling, so CPU times are too low. Use a longer "
                     "--interval, or raise kernel.perf_event_max_sample_rate.");
    } else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC) {
        on_exec(source, record, cpu);
    } else if (record->type == PERF_RECORD_FORK) {
        on_fork(source, record, cpu);
    } else if (!source->command && record->pid != UINT32_MAX) { // an exiting task has no pid
        on_task_record(source, record, cpu);
    }
}

void kernel_source_read(struct kernel_source *source, bool up_to_now)
{
    int64_t until_ns = perf_sampler_take(source->sampler, up_to_now, on_record, source);
    kernel_time_advance(&source->unseen, until_ns);
    if (source->has_lost) // new mappings may be among what was lost
        process_table_read_mappings(source->processes, until_ns);
    source->has_lost = false;
}

static gboolean on_ready(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, void *source)
{
    kernel_source_read(source, false);
    return G_SOURCE_CONTINUE;
}

struct kernel_source *kernel_source_new(struct kernel_source_settings settings)
{
    struct perf_sampler *sampler = settings.sampler;
    struct recording *recording = settings.recording;
    int64_t interval_ns = settings.interval_ns;
    struct kernel_source *source = g_new0(struct kernel_source, 1);
    *source = (struct kernel_source){
        .sampler = sampler,
        .watch = g_unix_fd_add(perf_sampler_fd(sampler), G_IO_IN, on_ready, source),
        .command = settings.scope->command,
        .processes = settings.processes,
        .recording = recording,
        .exit_type = segment_known_type(&recording->segment, PROVIDER_UNIVERSAL_SYSTEM,
                                        UNIVERSAL_PROCESS_EXIT, 0),
        .unseen = {&source->samples, interval_ns},
        .exits = {&source->samples, interval_ns},
        .scheduler = {&source->unwinder, perf_sampler_abilities(sampler)},
        .sees_kernel = perf_sampler_abilities(sampler).sees_kernel,
    };
    unwinder_init(&source->unwinder, &recording->timeline);
    cpu_samples_init(&source->samples, &source->unwinder, &recording->segment, interval_ns);
    return source;
}

void kernel_source_free(struct kernel_source *source)
{
    g_source_remove(source->watch);
    perf_sampler_free(source->sampler);
    kernel_time_deinit(&source->unseen);
    exit_time_deinit(&source->exits);
    scheduler_deinit(&source->scheduler);
    unwinder_deinit(&source->unwinder);
    cpu_samples_deinit(&source->samples);
    g_free(source);
}

void kernel_source_settle(struct kernel_source *source, int64_t until_ns)
{
    // The count is read first: samples that it does not yet cover only put off what is owed.
    int64_t counted_until_ns = clock_now_ns() - EXIT_COUNTS_NS;
    bool has_exits = source->exits.exited.count > 0;
    int64_t cpu_ns = has_exits ? perf_sampler_cpu_ns(source->sampler) : 0;
    kernel_source_read(source, true);
    if (has_exits) {
        int64_t ticks = (int64_t)(source->samples.count + source->lost_count);
        exit_time_settle(&source->exits, source->has_stopped ? INT64_MAX : counted_until_ns,
                         cpu_ns - ticks * source->exits.interval_ns);
    }
    unwinder_settle(&source->unwinder, until_ns);
}

void kernel_source_stop(struct kernel_source *source)
{
    source->has_stopped = true;
    perf_sampler_stop(source->sampler);
    kernel_source_read(source, true);
    kernel_time_forget(&source->unseen);
}
