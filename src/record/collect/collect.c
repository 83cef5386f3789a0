#include "record/collect/collect.h"

#include "record/collect/after_stop.h"
#include "record/output/numbered_path.h"
#include "record/recorder.h"

struct collection {
    const struct collect_job *job;
    struct control_server *control;
    struct scope scope;
    struct stop_signals signals;
    bool has_been_ready;
    GError *late_failure; // of something after a stop, which does not keep us from the next round
};

G_GNUC_PRINTF(2, 3)
static void tell(const struct collection *collection, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const struct collect_listener *listener = &collection->job->listener;
    listener->notify(listener->state, sentence);
}

static bool is_told_to_end(const struct collection *collection)
{
    return collection->signals.count > 0 || collection->control->ending != CONTROL_NONE;
}

// What a recording will lack should be known before it has run all night.
static void ready_tell(struct collection *collection, const struct recorder *recorder,
                       const char *news)
{
    const struct collect_listener *listener = &collection->job->listener;
    tell(collection, "%s", news);
    const char *notice = recorder_notice(recorder);
    if (notice)
        tell(collection, "%s", notice);
    const struct intern_table *warnings = &recorder_warnings(recorder)->sentences;
    for (uint32_t i = 0; i < warnings->values.count; i++) {
        if (!notice || !strstr(notice, interned_text(warnings, i)))
            tell(collection, "%s", interned_text(warnings, i));
    }
    const GError *deafness = collection->control->deafness;
    if (deafness && !collection->has_been_ready)
        tell(collection, "stop, abort and mark cannot reach this recording: %s", deafness->message);
    if (!collection->has_been_ready)
        listener->on_ready(listener->state, news);
    collection->has_been_ready = true;
}

// Until it is due, or we are told to end. `news` is told once it has reached all of its scope.
static bool recorder_follow(struct collection *collection, struct recorder *recorder,
                            const char *news, GError **error)
{
    const struct collect_listener *listener = &collection->job->listener;
    collection->control->recorder = recorder;
    bool is_well = true;
    while (is_well && !recorder_due(recorder) && !is_told_to_end(collection)) {
        if (news && recorder_is_ready(recorder))
            ready_tell(collection, recorder, g_steal_pointer(&news));
        is_well = recorder_step(recorder, error);
        if (recorder_has_ticked(recorder)) {
            g_autofree char *status = recorder_describe(recorder);
            listener->show_status(listener->state, status);
        }
    }
    if (is_well && news)
        ready_tell(collection, recorder, news);
    collection->control->recorder = NULL;
    return is_well;
}

static char *end_reason(const struct collection *collection, const struct recorder *recorder)
{
    if (recorder_firing(recorder))
        return g_strdup(recorder_firing(recorder)->reason);
    if (recorder_due(recorder))
        return g_strdup(recorder_due(recorder));
    if (collection->signals.count > 0)
        return g_strdup_printf("the recorder got SIG%s", sigabbrev_np(collection->signals.first));
    return g_strdup(STOPPED_ON_REQUEST);
}

// Gives the start trigger's reason, or NULL if the collection ended first.
static bool start_await(struct collection *collection, char **reason, GError **error)
{
    const struct collect_job *job = collection->job;
    static const char *const nothing[] = {NULL};
    const struct profile bare = {"none", .providers = (const struct ipc_provider[]){{0}}};
    const struct record_options options = {
        .profile = &bare,
        .providers = nothing,
        .counters = nothing,
        .kernel_events = nothing,
        .interval_ns = job->options->interval_ns,
        .segment_bytes = job->options->segment_bytes,
        .triggers = job->start_triggers,
        .trigger_process = job->options->trigger_process,
        .decay_ns = job->options->decay_ns,
    };
    g_autoptr(recorder) watcher = NULL;
    g_autofree char *triggers = g_strjoinv(" or ", (char **)job->start_triggers);
    g_autofree char *news =
        g_strdup_printf("watching %s, to start recording on %s", collection->scope.label, triggers);
    if (!recorder_new(&options, &watcher, error) ||
        !recorder_start(watcher, &collection->scope, -1, NULL, error) ||
        !recorder_follow(collection, watcher, news, error))
        return false;
    g_autofree char *end = end_reason(collection, watcher);
    if (recorder_firing(watcher))
        *reason = g_strconcat("started on ", end, NULL);
    else
        tell(collection, "no recording was started: %s", end);
    return recorder_finish(watcher, end, error);
}

// An earlier recording gives way only now that there will be a new one.
static bool file_publish(struct collection *collection, struct output_file *file,
                         bool keeps_earlier, char **path, GError **error)
{
    struct output_names names = {0};
    bool is_published = output_file_publish(file, keeps_earlier, &names, error);
    *path = names.path;
    g_autofree char *earlier_path = names.earlier_path;
    if (earlier_path)
        tell(collection, "the earlier %s is now %s", names.path, earlier_path);
    if (is_published)
        control_server_set_path(collection->control, names.path);
    return is_published;
}

static char *news_of(const struct collection *collection, const struct recorder *recorder,
                     const char *path)
{
    const struct record_options *options = collection->job->options;
    GString *news = g_string_new(NULL);
    g_string_printf(news, "recording %s into %s", collection->scope.label, path);
    if (options->duration_ns > 0)
        g_string_append_printf(news, " for %g s", (double)options->duration_ns / 1e9);
    if (recorder_ring_bytes(recorder) > 0)
        g_string_append_printf(news, ", keeping the newest %g MB",
                               (double)recorder_ring_bytes(recorder) / 1e6);
    for (const char *const *trigger = options->triggers; *trigger; trigger++)
        g_string_append_printf(news, "%s %s", trigger == options->triggers ? ", until" : " or",
                               *trigger);
    return g_string_free(news, false);
}

static void late_failure_note(struct collection *collection, GError *failure)
{
    if (collection->late_failure)
        tell(collection, "%s", collection->late_failure->message);
    g_clear_error(&collection->late_failure);
    collection->late_failure = failure;
}

static void after_stop(struct collection *collection, const struct finished_recording *recording)
{
    const struct collect_job *job = collection->job;
    GError *failure = NULL;
    if (job->takes_snapshot &&
        !after_stop_snapshot(recording, &collection->scope, &collection->signals, &failure))
        late_failure_note(collection, g_steal_pointer(&failure));
    if (job->stop_command &&
        !after_stop_command(recording, job->stop_command, &collection->signals, &failure))
        late_failure_note(collection, failure);
}

static bool round_record(struct collection *collection, bool is_first, const char *start_reason,
                         GError **error)
{
    const struct collect_job *job = collection->job;
    g_autofree char *numbered = is_first ? NULL : path_with_unused_number(job->path), *path = NULL;
    g_autoptr(output_file) file = NULL;
    g_autoptr(recorder) recorder = NULL;
    if (!recorder_new(job->options, &recorder, error) ||
        !output_file_create(numbered ?: job->path, &file, error) ||
        !recorder_start(recorder, &collection->scope, -1, file, error) ||
        !file_publish(collection, file, job->keeps_earlier_file || !is_first, &path, error))
        return false;
    if (start_reason) {
        recorder_mark(recorder, start_reason);
        tell(collection, "%s", start_reason);
    }
    g_autofree char *news = news_of(collection, recorder, path);
    if (!recorder_follow(collection, recorder, news, error))
        return false;
    if (collection->control->ending == CONTROL_ABORT) {
        recorder_abandon(recorder, path);
        control_server_set_path(collection->control, NULL);
        tell(collection, "the recording was aborted, and %s is removed", path);
        return true;
    }
    g_autofree char *cause = end_reason(collection, recorder);
    if (!output_file_find_again(file, &path, error) || !recorder_finish(recorder, cause, error))
        return false;
    control_server_set_path(collection->control, path);
    const struct firing *firing = recorder_firing(recorder);
    g_autofree char *reason = g_strdup(firing ? firing->reason : cause);
    uint32_t firing_pid = firing ? firing->pid : 0;
    g_clear_pointer(&recorder, recorder_free);
    g_clear_pointer(&file, output_file_free);
    tell(collection, "%s is ready: %s", path, reason);
    after_stop(collection,
               &(struct finished_recording){collection->control->path, reason, firing_pid});
    return true;
}

// What is wrong must not come to light only when the start trigger fires, in the night.
static bool recording_rehearse(const struct collection *collection, GError **error)
{
    g_autoptr(output_file) file = NULL;
    g_autoptr(recorder) recorder = NULL;
    return recorder_new(collection->job->options, &recorder, error) &&
           output_file_create(collection->job->path, &file, error) &&
           output_file_check_name(file, collection->job->keeps_earlier_file, error) &&
           recorder_rehearse(recorder, &collection->scope, error);
}

static bool rounds_run(struct collection *collection, GError **error)
{
    const struct collect_job *job = collection->job;
    bool awaits_start = job->start_triggers[0];
    if (!scope_resolve(&collection->scope, &job->target, error) ||
        (job->takes_snapshot && !after_stop_check_snapshot(&collection->scope, error)) ||
        (awaits_start && !recording_rehearse(collection, error)))
        return false;
    for (int64_t round = 0; round < job->rounds; round++) {
        g_autofree char *start_reason = NULL;
        if (awaits_start && !start_await(collection, &start_reason, error))
            return false;
        if (awaits_start && !start_reason)
            break;
        if (!round_record(collection, round == 0, start_reason, error))
            return false;
        if (is_told_to_end(collection) || scope_has_ended(&collection->scope))
            break;
    }
    return true;
}

bool collect_run(const struct collect_job *job, struct control_server *control, GError **error)
{
    struct collection collection = {job, control};
    stop_signals_init(&collection.signals);
    bool is_done = rounds_run(&collection, error);
    stop_signals_deinit(&collection.signals);
    scope_deinit(&collection.scope);
    if (is_done && collection.late_failure) {
        g_propagate_error(error, collection.late_failure);
        return false;
    }
    late_failure_note(&collection, NULL);
    return is_done;
}
