#include "record/recorder.h"

#include "model/ids.h"
#include "record/clock.h"
#include "record/runtime/runtime_source.h"
#include "record/runtime/silent_providers.h"
#include "record/sampler_choice.h"
#include "record/target/scope_anchor.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    TICK_MS = 100
};

#define WRITE_EVERY_NS (200 * (int64_t)NS_PER_MS)

// How long an event waits for older ones from other sources. A runtime is about 100 ms behind.
#define HOLD_NS (600 * (int64_t)NS_PER_MS)

struct recorder {
    const struct record_options *options;
    struct trigger_wish wish;
    struct triggers *triggers;
    struct probes *probes;
    struct provider_specs providers;

    // From the start on.
    const struct scope *scope;
    struct output_file *file; // or NULL
    struct samplers samplers;
    struct session_plan plan;
    struct process_table processes;
    struct recording recording;
    struct kernel_source *kernel; // NULL without the kernel's sampler
    struct runtime_source *runtimes;
    unsigned timer;
    bool has_ticked;
    int64_t start_ns, ready_ns, written_ns;

    const struct firing *firing;
    char *due, *notice;
};

static GStrv texts_join(const char *const *first, const char *const *second)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    g_strv_builder_addv(texts, (const char **)first);
    g_strv_builder_addv(texts, (const char **)second);
    return g_strv_builder_end(texts);
}

bool recorder_new(const struct record_options *options, struct recorder **made, GError **error)
{
    g_autoptr(recorder) recorder = g_new0(struct recorder, 1);
    recorder->options = options;
    recorder->wish =
        (struct trigger_wish){options->triggers, options->trigger_process, options->decay_ns};
    if (!triggers_parse(&recorder->wish, &recorder->triggers, error))
        return false;
    struct trigger_needs needs = triggers_needs(recorder->triggers);
    g_auto(GStrv) counters = texts_join(options->counters, needs.counters);
    g_auto(GStrv) kernel_events = texts_join(options->kernel_events, needs.kernel_events);
    if (!provider_specs_parse(&recorder->providers, options->providers,
                              (const char *const *)counters, error) ||
        !probes_parse((const char *const *)kernel_events, &recorder->probes, error))
        return false;
    *made = g_steal_pointer(&recorder);
    return true;
}

void recorder_free(struct recorder *recorder)
{
    if (recorder->runtimes) {
        g_source_remove(recorder->timer);
        runtime_source_free(recorder->runtimes);
        g_clear_pointer(&recorder->kernel, kernel_source_free);
        g_clear_pointer(&recorder->triggers, triggers_free); // they may hold processes
        recording_deinit(&recorder->recording);
        process_table_deinit(&recorder->processes);
        session_plan_deinit(&recorder->plan);
    }
    g_clear_pointer(&recorder->triggers, triggers_free);
    g_clear_pointer(&recorder->probes, probes_free);
    provider_specs_deinit(&recorder->providers);
    g_free(recorder->samplers.shortfall);
    g_free(recorder->due);
    g_free(recorder->notice);
    g_free(recorder);
}

static gboolean flag_set(void *flag)
{
    *(bool *)flag = true;
    return G_SOURCE_CONTINUE;
}

static void on_entry(void *triggers, const struct timeline_entry *entry)
{
    triggers_take(triggers, entry);
}

// We hold every library of every process open, and perf events for each thread that we attach to.
static void file_limit_raise(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

// A ring that nobody asked for must not fill a server's disk. Its stop takes as much room again.
static uint64_t ring_size(const struct record_options *options, const struct output_file *file)
{
    const uint64_t megabyte = 1000000;
    if (!options->is_ring_assumed)
        return options->ring_bytes;
    uint64_t room_bytes = output_file_room_bytes(file) / 3;
    uint64_t step_bytes = room_bytes < megabyte ? megabyte / 10 : megabyte;
    return CLAMP(room_bytes / step_bytes * step_bytes, step_bytes, (uint64_t)options->ring_bytes);
}

static void recording_begin(struct recorder *recorder, struct output_file *file)
{
    const struct record_options *options = recorder->options;
    struct recording *recording = &recorder->recording;
    bool has_samples = recorder->samplers.kernel && recorder->samplers.takes_samples;
    recording_init(recording, file,
                   (struct recording_settings){
                       .cpu_interval_ns = has_samples ? options->interval_ns : 0,
                       .recorded = recorder->plan.recorded | probes_recorded(recorder->probes),
                       .segment_limit_bytes = options->segment_bytes,
                       .ring_bytes = ring_size(options, file),
                       .is_attached = recorder->scope->kind != SCOPE_COMMAND,
                   });
    if (options->triggers[0])
        recording->timeline.tap = (struct timeline_tap){on_entry, recorder->triggers};
    if (recorder->scope->refused_count > 0)
        warnings_add(
            &recording->warnings,
            "Of the processes with that name, %u of other users cannot be recorded without root.",
            recorder->scope->refused_count);
    if (recorder->samplers.shortfall)
        recorder_warn(recorder, recorder->samplers.shortfall);
    const char *fallback = recorder->samplers.kernel ? NULL : recorder->samplers.shortfall;
    g_autofree char *lack = recording_shortfall(recording);
    recorder->notice =
        fallback && lack ? g_strconcat(fallback, " ", lack, NULL) : g_strdup(fallback ?: lack);
}

static bool recorder_prepare(struct recorder *recorder, const struct scope *scope, GError **error)
{
    file_limit_raise();
    return triggers_start(recorder->triggers, scope, error) &&
           samplers_choose(recorder->options, scope, recorder->probes, &recorder->samplers, error);
}

bool recorder_rehearse(struct recorder *recorder, const struct scope *scope, GError **error)
{
    bool is_prepared = recorder_prepare(recorder, scope, error);
    g_clear_pointer(&recorder->samplers.kernel, perf_sampler_free);
    return is_prepared;
}

bool recorder_start(struct recorder *recorder, const struct scope *scope, int port_fd,
                    struct output_file *file, GError **error)
{
    const struct record_options *options = recorder->options;
    if (!recorder_prepare(recorder, scope, error))
        return false;
    recorder->scope = scope;
    recorder->file = file;
    session_plan_init(&recorder->plan, &(struct session_wishes){
                                           .profile = options->profile,
                                           .providers = &recorder->providers,
                                           .needed = triggers_needs(recorder->triggers).providers,
                                           .uses_runtime_sampler = recorder->samplers.uses_runtime,
                                           .has_thread_time = options->has_thread_time,
                                           .has_kernel_stacks = recorder->samplers.kernel,
                                           .buffer_mb = (uint32_t)options->buffer_mb,
                                       });
    process_table_init(&recorder->processes);
    recording_begin(recorder, file);
    recorder->start_ns = clock_now_ns();
    if (recorder->samplers.kernel) {
        recorder->kernel = kernel_source_new((struct kernel_source_settings){
            recorder->samplers.kernel, scope, options->interval_ns, recorder->probes,
            &recorder->processes, &recorder->recording});
    }
    recorder->runtimes = runtime_source_new((struct runtime_source_settings){
        port_fd, scope, &recorder->plan, options->has_thread_time, recorder->kernel,
        &recorder->processes, &recorder->recording});
    recorder->timer = g_timeout_add(TICK_MS, flag_set, &recorder->has_ticked);
    return runtime_source_attach(recorder->runtimes, error) &&
           recording_write(&recorder->recording, INT64_MIN, error);
}

bool recorder_is_ready(const struct recorder *recorder)
{
    return recorder->ready_ns > 0;
}

uint64_t recorder_ring_bytes(const struct recorder *recorder)
{
    return recorder->recording.ring_bytes;
}

const char *recorder_notice(const struct recorder *recorder)
{
    return recorder->notice;
}

static void mark_add(struct recorder *recorder, struct firing moment)
{
    struct live_process *process = process_table_find(&recorder->processes, moment.pid);
    struct live_process *anchor = scope_anchor(recorder->scope, &recorder->processes);
    recording_mark(&recorder->recording,
                   (struct place){process, moment.tid ?: moment.pid, 0, moment.time_ns}, anchor,
                   moment.reason);
    live_process_unref(anchor);
}

bool recorder_mark(struct recorder *recorder, const char *text)
{
    mark_add(recorder, (struct firing){clock_now_ns(), .reason = text});
    return recorder->file;
}

const struct warnings *recorder_warnings(const struct recorder *recorder)
{
    return &recorder->recording.warnings;
}

void recorder_warn(struct recorder *recorder, const char *sentence)
{
    warnings_add(&recorder->recording.warnings, "%s", sentence);
}

static void firing_note(struct recorder *recorder, const struct firing *firing)
{
    if (!firing)
        return;
    recorder->firing = firing;
    recording_protect(&recorder->recording, firing->time_ns);
    mark_add(recorder, *firing);
}

static char *end_check(struct recorder *recorder, int64_t now_ns)
{
    if (!recorder->firing) {
        triggers_note_attaching(recorder->triggers, !recorder_is_ready(recorder));
        triggers_reach(recorder->triggers, runtime_source_horizon_ns(recorder->runtimes));
        triggers_note_losses(recorder->triggers,
                             recorder->recording.lost_events + recorder->recording.lost_hits);
        firing_note(recorder, triggers_check(recorder->triggers, now_ns));
    }
    if (recorder->firing && (now_ns >= recorder->firing->time_ns + recorder->options->delay_ns ||
                             recording_is_closed(&recorder->recording)))
        return g_strdup(recorder->firing->reason);
    int64_t duration_ns = recorder->options->duration_ns;
    if (duration_ns > 0 && recorder_is_ready(recorder) &&
        now_ns >= recorder->ready_ns + duration_ns)
        return g_strdup("the duration was reached");
    if (scope_has_ended(recorder->scope))
        return g_strdup_printf("%s has ended", recorder->scope->label);
    return NULL;
}

bool recorder_step(struct recorder *recorder, GError **error)
{
    recorder->has_ticked = false;
    g_main_context_iteration(NULL, true);
    int64_t now_ns = clock_now_ns();
    if (!recorder_is_ready(recorder) && runtime_source_is_ready(recorder->runtimes))
        recorder->ready_ns = now_ns;
    bool is_write_due =
        now_ns >= recorder->written_ns + WRITE_EVERY_NS || recording_is_full(&recorder->recording);
    // A flood must not be written past a trigger that has fired.
    if ((recorder->has_ticked || is_write_due) && !recorder->due)
        recorder->due = end_check(recorder, now_ns);
    if (!is_write_due)
        return true;
    recorder->written_ns = now_ns;
    int64_t until_ns = MIN(now_ns - HOLD_NS, runtime_source_horizon_ns(recorder->runtimes));
    if (recorder->kernel)
        kernel_source_settle(recorder->kernel, until_ns);
    triggers_note_losses(recorder->triggers,
                         recorder->recording.lost_events + recorder->recording.lost_hits);
    process_table_tidy(&recorder->processes, now_ns);
    return recording_write(&recorder->recording, until_ns, error);
}

bool recorder_has_ticked(const struct recorder *recorder)
{
    return recorder->has_ticked;
}

const char *recorder_due(const struct recorder *recorder)
{
    return recorder->due;
}

const struct firing *recorder_firing(const struct recorder *recorder)
{
    return recorder->firing;
}

char *recorder_describe(const struct recorder *recorder)
{
    int64_t seconds = (clock_now_ns() - recorder->start_ns) / NS_PER_SECOND;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s for %d:%02d:%02d", recorder->file ? "recording" : "watching",
                    (int)(seconds / 3600), (int)(seconds / 60 % 60), (int)(seconds % 60));
    g_autofree char *awaited = triggers_describe(recorder->triggers);
    if (recorder->firing)
        g_string_append_printf(text, "; stopping for %s", recorder->firing->reason);
    else if (*awaited)
        g_string_append_printf(text, "; waiting for %s", awaited);
    unsigned count = g_hash_table_size(recorder->processes.by_pid);
    if (recorder->file)
        g_string_append_printf(text, "; %.1f MB, %u process%s",
                               (double)recording_kept_bytes(&recorder->recording) / 1e6, count,
                               count == 1 ? "" : "es");
    unsigned runtimes = runtime_source_count(recorder->runtimes);
    if (recorder->file && runtimes > 0)
        g_string_append_printf(text, " (%u .NET)", runtimes);
    return g_string_free(text, false);
}

static bool sources_stop(struct recorder *recorder, const char *reason, GError **error)
{
    if (!recorder->due)
        recorder->due = g_strdup(reason);
    if (recorder->kernel)
        kernel_source_stop(recorder->kernel);
    // The rundown of a command comes later, and is copied whole unless there is a ring.
    if (recorder->scope->kind != SCOPE_COMMAND || recorder_ring_bytes(recorder) > 0)
        recording_end_window(&recorder->recording, clock_now_ns());
    runtime_source_stop(recorder->runtimes);
    while (!runtime_source_is_done(recorder->runtimes)) {
        if (!recorder_step(recorder, error))
            return false;
    }
    return true;
}

void recorder_abandon(struct recorder *recorder, const char *path)
{
    unlink(path);
    sources_stop(recorder, "aborted", NULL);
}

bool recorder_finish(struct recorder *recorder, const char *reason, GError **error)
{
    int64_t stop_ns = clock_now_ns();
    if (!sources_stop(recorder, reason, error))
        return false;
    if (recorder->kernel)
        kernel_source_settle(recorder->kernel, INT64_MAX);
    const struct firing *last =
        recorder->firing ? NULL : triggers_finish(recorder->triggers, stop_ns);
    firing_note(recorder, last);
    silent_providers_warn(&recorder->providers, &recorder->recording);
    if (!recorder->firing)
        triggers_warn(recorder->triggers, &recorder->recording.warnings);

    // Whatever ends the delay after a trigger, the trigger is why the recording matters.
    struct live_process *anchor = scope_anchor(recorder->scope, &recorder->processes);
    bool is_written = recording_finish(&recorder->recording, anchor,
                                       recorder->firing ? recorder->firing->reason : reason, error);
    live_process_unref(anchor);
    return is_written;
}
