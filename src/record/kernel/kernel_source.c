#include "record/kernel/kernel_source.h"

#include "model/ids.h"
#include "record/clock.h"
#include "record/kernel/census.h"
#include "record/kernel/exit_time.h"
#include "record/kernel/kernel_time.h"
#include "record/pace.h"

#include <glib-unix.h>

// The counts of an exited thread have all come by then.
#define EXIT_COUNTS_NS (20 * (int64_t)NS_PER_MS)

struct kernel_source {
    struct perf_sampler *sampler;
    unsigned watch;
    struct recording *recording;
    struct probes *probes;
    struct unwinder unwinder;
    struct cpu_samples samples;
    struct scheduler scheduler;
    struct standing_waits waits;
    struct tasks tasks;
    bool is_cpu_wide;
    bool counts_unseen; // there are samples, but none in the kernel
    struct kernel_time unseen;
    bool counts_exits;
    struct exit_time exits;
    uint64_t lost_count;
    int64_t read_ns;
    struct pace census, counting, remapping;
    bool may_lack_mappings, has_stopped;
};

static void on_exec(struct kernel_source *source, const struct perf_record *record, uint32_t cpu)
{
    kernel_time_switch_out(&source->unseen, cpu, record->time_ns);
    struct place place = tasks_exec(&source->tasks, record, cpu);
    if (source->counts_unseen)
        kernel_time_switch_in(&source->unseen, place);
}

static void on_thread_exit(struct kernel_source *source, struct place place)
{
    kernel_time_switch_out(&source->unseen, place.cpu, place.time_ns);
    const struct live_thread *thread = live_process_thread(place.process, place.tid);
    // The count of any other includes time from before we began.
    if (source->counts_exits && thread->is_born_in_sight)
        exit_time_note(&source->exits, place, thread->sample_count);
    tasks_exit(&source->tasks, place);
}

static void on_sample(struct kernel_source *source, struct place place,
                      const struct perf_record *record)
{
    cpu_samples_add(&source->samples, place, record);
    if (source->counts_unseen)
        kernel_time_sampled(&source->unseen, place);
}

// The idle task has pid 0 too, but it is not sampled.
static void on_outside_sample(struct kernel_source *source, const struct perf_record *record,
                              uint32_t cpu)
{
    warnings_add(&source->recording->warnings,
                 "Processes outside the recorder's PID namespace are summed as pid 0, with only "
                 "their kernel frames. To tell them apart, record from the host.");
    on_sample(source, tasks_outside(&source->tasks, cpu, record->time_ns), record);
}

// A thread's last switch is no wait, and the kernel may not say whose it is.
static bool may_wait(struct place place)
{
    const struct live_thread *thread =
        place.process ? live_process_running_thread(place.process, place.tid) : NULL;
    return thread && !thread->is_exiting;
}

static void on_switch(struct kernel_source *source, struct place place, uint16_t misc)
{
    enum entry_kind kind = !(misc & PERF_RECORD_MISC_SWITCH_OUT)        ? ENTRY_RUN
                           : misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? ENTRY_PREEMPT
                                                                        : ENTRY_BLOCK;
    standing_waits_switch(&source->waits, place, kind);
    scheduler_note(&source->scheduler, place, kind);
    if (kind == ENTRY_RUN && source->counts_unseen)
        kernel_time_switch_in(&source->unseen, place);
}

static void on_task_record(struct kernel_source *source, const struct perf_record *record,
                           uint32_t cpu)
{
    struct place place = tasks_meet(&source->tasks, record, cpu);
    if (record->type == PERF_RECORD_SAMPLE && record->pid == 0)
        on_outside_sample(source, record, cpu);
    if (!place.process)
        return;
    if (record->type == PERF_RECORD_SAMPLE)
        on_sample(source, place, record);
    else if (record->type == PERF_RECORD_MMAP2)
        tasks_map(&source->tasks, place, record);
    else if (record->type == PERF_RECORD_COMM)
        live_thread_rename(live_process_thread(place.process, place.tid),
                           (const char *)record->text.data);
    else if (record->type == PERF_RECORD_EXIT)
        on_thread_exit(source, place);
    else if ((record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE) &&
             may_wait(place))
        on_switch(source, place, record->misc);
}

static void on_cpu_record(struct kernel_source *source, const struct perf_record *record,
                          uint32_t cpu)
{
    if (record->type == PERF_RECORD_SWITCH && record->misc & PERF_RECORD_MISC_SWITCH_OUT)
        kernel_time_switch_out(&source->unseen, cpu, record->time_ns);

    if (record->type == PERF_RECORD_LOST) {
        source->recording->lost_events += record->lost_count;
        source->lost_count += record->lost_count;
        source->may_lack_mappings |= record->event_id != 0; // we drop none ourselves
        kernel_time_forget(&source->unseen);
    } else if (record->type == PERF_RECORD_THROTTLE) {
        warnings_add(&source->recording->warnings,
                     "The kernel throttled sampling, so CPU times are too low. Use a longer "
                     "--interval, or raise kernel.perf_event_max_sample_rate.");
    } else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC &&
               record->pid != 0) {
        on_exec(source, record, cpu);
    } else if (record->type == PERF_RECORD_FORK) {
        tasks_fork(&source->tasks, record, cpu);
    } else if (!source->tasks.command && record->type != PERF_RECORD_UNTHROTTLE) {
        on_task_record(source, record, cpu);
    }
}

// A thread's own events can report another's doing, such as that it wakes the thread.
static struct place side_place(struct kernel_source *source, const struct perf_record *record,
                               uint32_t cpu)
{
    if (source->is_cpu_wide)
        return tasks_meet(&source->tasks, record, cpu);
    return (struct place){process_table_find(source->tasks.processes, record->pid), record->tid,
                          cpu, record->time_ns};
}

static void on_scheduler_sample(struct kernel_source *source, const struct perf_record *record,
                                const struct perf_ring *ring)
{
    struct place place = side_place(source, record, ring->cpu);
    enum ring_kind kind = ring->settings.kind;
    if (kind == RING_WAKES && source->is_cpu_wide && record->pid == 0)
        place = tasks_outside(&source->tasks, ring->cpu, record->time_ns);
    if (kind == RING_WAKES && place.process)
        scheduler_wake_sample(&source->scheduler, place, record);
    else if (kind == RING_TIMERS && may_wait(place))
        scheduler_timer_sample(&source->scheduler, place, record);
    else if (kind == RING_SWITCHES && may_wait(place))
        scheduler_switch_sample(&source->scheduler, place, record);
}

static void on_probe_record(struct kernel_source *source, const struct perf_record *record,
                            const struct perf_ring *ring)
{
    size_t index = ring->settings.probe_index;
    if (record->type == PERF_RECORD_SAMPLE)
        probes_take(source->probes, index, side_place(source, record, ring->cpu), record);
    else if (record->type == PERF_RECORD_LOST)
        probes_lose(source->probes, index, record->lost_count);
    else if (record->type == PERF_RECORD_THROTTLE)
        warnings_add(&source->recording->warnings,
                     "The kernel throttled %s, so its counts are too low. Give it a longer "
                     "period, or raise kernel.perf_event_max_sample_rate.",
                     ring->settings.probe->name);
}

static void on_record(void *state, const struct perf_record *record, const struct perf_ring *ring)
{
    struct kernel_source *source = state;
    enum ring_kind kind = ring->settings.kind;
    if (kind == RING_CPU) {
        on_cpu_record(source, record, ring->cpu);
    } else if (kind == RING_PROBE) {
        on_probe_record(source, record, ring);
    } else if (record->type == PERF_RECORD_READ) {
        exit_time_count(&source->exits, record->tid, (int64_t)record->task_count);
    } else if (record->type == PERF_RECORD_LOST && kind != RING_EXITS) {
        warnings_add(&source->recording->warnings,
                     "Threads switched too often to keep every stack, so some waits lack their "
                     "stack or their waker. Their times are right.");
    } else if (record->type == PERF_RECORD_SAMPLE) {
        on_scheduler_sample(source, record, ring);
    }
}

void kernel_source_read(struct kernel_source *source, bool up_to_now)
{
    if (source->has_stopped)
        return;
    int64_t until_ns = perf_sampler_take(source->sampler, up_to_now, on_record, source);
    source->read_ns = MAX(source->read_ns, until_ns);
    kernel_time_advance(&source->unseen, until_ns);
    standing_waits_advance(&source->waits, until_ns);
    tasks_advance(&source->tasks, until_ns);
    probes_advance(source->probes, until_ns);
    // With a machine's processes, this takes long enough to cause the next loss.
    if (source->may_lack_mappings && pace_begin(&source->remapping)) {
        source->may_lack_mappings = false;
        process_table_read_mappings(source->tasks.processes, until_ns);
        pace_end(&source->remapping, 0);
    }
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
    const struct scope *scope = settings.scope;
    struct sampling_abilities abilities = perf_sampler_abilities(sampler);
    int64_t interval_ns = settings.interval_ns;
    struct kernel_source *source = g_new0(struct kernel_source, 1);
    *source = (struct kernel_source){
        .sampler = sampler,
        .watch = g_unix_fd_add(perf_sampler_fd(sampler), G_IO_IN, on_ready, source),
        .recording = recording,
        .probes = settings.probes,
        .waits = {&source->scheduler},
        .tasks = {scope, settings.processes, recording, &source->scheduler, &source->waits,
                  settings.probes, scope->command},
        .is_cpu_wide = scope_is_cpu_wide(scope->kind),
        .counts_unseen = abilities.has_samples && !abilities.sees_kernel,
        .unseen = {&source->samples, interval_ns},
        .counts_exits = abilities.has_samples && !scope_is_cpu_wide(scope->kind),
        .exits = {&source->samples, interval_ns},
    };
    unwinder_init(&source->unwinder, &recording->timeline);
    cpu_samples_init(&source->samples, &source->unwinder, &recording->segment, interval_ns);
    scheduler_init(&source->scheduler, &source->unwinder, sampler);
    probes_start(source->probes, &source->unwinder, recording);
    source->read_ns = perf_sampler_begin(sampler);
    if (scope->kind == SCOPE_COMMAND)
        probes_adopt(source->probes, scope->command_pid);
    census_take(&source->tasks, source->read_ns, true);
    return source;
}

void kernel_source_free(struct kernel_source *source)
{
    g_source_remove(source->watch);
    if (!source->has_stopped)
        probes_stop(source->probes);
    perf_sampler_free(source->sampler);
    kernel_time_deinit(&source->unseen);
    exit_time_deinit(&source->exits);
    tasks_deinit(&source->tasks);
    standing_waits_deinit(&source->waits);
    scheduler_deinit(&source->scheduler);
    unwinder_deinit(&source->unwinder);
    cpu_samples_deinit(&source->samples);
    g_free(source);
}

static void census_take_if_due(struct kernel_source *source)
{
    if (source->has_stopped || !pace_begin(&source->census))
        return;
    census_take(&source->tasks, source->read_ns, false);
    pace_end(&source->census, 0);
}

void kernel_source_settle(struct kernel_source *source, int64_t until_ns)
{
    // The count is read first: samples that it does not yet cover only put off what is owed.
    int64_t now_ns = clock_now_ns(), cpu_ns = 0;
    bool has_exits = source->exits.exited.count > 0;
    bool is_count_due = has_exits && (pace_begin(&source->counting) || source->has_stopped);
    if (is_count_due) {
        cpu_ns = perf_sampler_cpu_ns(source->sampler);
        pace_end(&source->counting, 0);
    }
    kernel_source_read(source, true);
    int64_t ticks = (int64_t)(source->samples.count + source->lost_count);
    if (is_count_due)
        exit_time_limit(&source->exits, cpu_ns - ticks * source->exits.interval_ns);
    if (has_exits)
        exit_time_settle(&source->exits, source->has_stopped ? INT64_MAX : now_ns - EXIT_COUNTS_NS);
    census_take_if_due(source);
    standing_waits_settle(&source->waits, until_ns);
    unwinder_settle(&source->unwinder, until_ns);
}

void kernel_source_stop(struct kernel_source *source)
{
    if (source->has_stopped)
        return;
    int64_t stopped_ns = perf_sampler_stop(source->sampler);
    kernel_source_read(source, true);
    source->has_stopped = true;
    if (perf_sampler_has_untold_losses(source->sampler))
        warnings_add(&source->recording->warnings,
                     "A buffer of the kernel's overflowed near the end, so more events may have "
                     "been lost than were counted.");
    kernel_time_forget(&source->unseen);
    standing_waits_advance(&source->waits, INT64_MAX);
    tasks_stop(&source->tasks, stopped_ns);
    probes_stop(source->probes);
}
