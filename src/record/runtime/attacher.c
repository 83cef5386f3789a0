#include "record/runtime/attacher.h"

#include "model/recorded.h"
#include "record/runtime/runtime_finder.h"
#include "record/target/proc_files.h"

#include <unistd.h>

// A process closes its socket, or is slow to start, for less long than this.
#define VERDICT_AFTER_NS NS_PER_SECOND
#define FIRST_ANSWER_NS (5 * NS_PER_SECOND)
#define RUNDOWN_NS (30 * NS_PER_SECOND)
#define LATER_HOLD_NS NS_PER_SECOND // once recording has begun, what is held back is at risk

#define UNREACHED "A .NET runtime was not reached, so its events and managed names are missing: "

enum {
    MOST_WARNINGS = 20
};

enum stage {
    STAGE_STARTING, // it has no finalizer thread yet, so it cannot list its code
    STAGE_STOPPED,
    STAGE_NAMING,
    STAGE_RECORDING,
    STAGE_BROKEN,
};

struct attachment {
    struct recorded_runtime *runtime;
    struct dotnet_process *target;
    struct diagnostics_socket *socket;
    bool is_initial, is_new, has_warned;
    uint32_t finalizer_tid; // which lives as long as the runtime
    enum stage stage;
    int64_t since_ns; // in that stage
};

struct attacher {
    const struct runtime_source_settings *settings;
    GPtrArray *runtimes, *attachments;
    struct runtime_finder finder;
    struct guard guard;
    bool has_begun, is_stopping;
    unsigned warning_count;
};

static void attachment_free(void *pointer)
{
    struct attachment *attachment = pointer;
    g_clear_pointer(&attachment->socket, diagnostics_socket_free);
    dotnet_process_free(attachment->target);
    g_free(attachment);
}

static void stage_enter(struct attachment *attachment, enum stage stage)
{
    if (attachment->stage != stage)
        attachment->since_ns = clock_now_ns();
    attachment->has_warned &= attachment->stage == stage;
    attachment->stage = stage;
}

// Once for each stage. A machine can start such processes without end.
G_GNUC_PRINTF(3, 4)
static void warn(struct attacher *attacher, struct attachment *attachment, const char *format, ...)
{
    if (attachment->has_warned)
        return;
    attachment->has_warned = true;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    warnings_add(&attacher->settings->recording->warnings, "%s",
                 ++attacher->warning_count <= MOST_WARNINGS
                     ? sentence
                     : "More .NET runtimes were reached late or not at all.");
}

static bool wants_looks(const struct attacher *attacher)
{
    const struct session_plan *plan = attacher->settings->plan;
    return session_plan_has_names(plan) && plan->recorded & RECORDED_CONTENTION;
}

static void dial(struct attacher *attacher, struct attachment *attachment)
{
    struct recorded_runtime *runtime = attachment->runtime;
    struct runtime_link *link = &runtime->link;
    g_autoptr(GError) error = NULL;
    if (!diagnostics_socket_find(attachment->target, &attachment->socket, &error)) {
        runtime->fault = g_strdup(error->message);
        recorded_runtime_give_up(runtime);
        return;
    }
    link->socket = attachment->socket;
    link->guard = &attacher->guard;
    link->script.is_resumed = true;
    // The precompiled methods of a single-file program are named only by a rundown after their use.
    link->script.has_last_rundown = !dotnet_process_maps_runtime(attachment->target->pid);
    recorded_runtime_ask(runtime,
                         (struct brief_wish){session_plan_has_names(attacher->settings->plan),
                                             wants_looks(attacher) && !attachment->is_new});
    stage_enter(attachment, STAGE_NAMING);
    runtime_link_advance(link);
}

// A command for a stopped process would be carried out at some later time, perhaps without us.
static void attachment_try(struct attacher *attacher, struct attachment *attachment)
{
    uint32_t pid = attachment->target->pid;
    attachment->finalizer_tid =
        attachment->finalizer_tid ?: dotnet_process_thread(pid, "Finalizer");
    char state = proc_stat_read(pid).state;
    if (state == 'T' || state == 't')
        stage_enter(attachment, STAGE_STOPPED);
    else if (attachment->finalizer_tid != 0)
        dial(attacher, attachment);
}

static bool has_gone(const struct attachment *attachment)
{
    uint32_t pid = attachment->target->pid;
    if (attachment->finalizer_tid == 0)
        return dotnet_process_thread(pid, "EventPipe") == 0;
    g_autofree char *path = g_strdup_printf("/proc/%u/task/%u", pid, attachment->finalizer_tid);
    return access(path, F_OK) != 0;
}

static bool is_overdue(const struct attachment *attachment)
{
    int64_t patience_ns = attachment->stage != STAGE_NAMING ? VERDICT_AFTER_NS
                          : attachment->runtime->heard_ns   ? RUNDOWN_NS
                                                            : FIRST_ANSWER_NS;
    return clock_now_ns() - attachment->since_ns > patience_ns;
}

static void trouble_tell(struct attacher *attacher, struct attachment *attachment)
{
    const char *label = attachment->target->label, *fault = attachment->runtime->fault;
    if (attachment->stage == STAGE_STARTING)
        warn(attacher, attachment,
             "%s was suspended at its start, waiting for another tool (DOTNET_DiagnosticPorts), "
             "so it has runtime events only from when it went on.",
             label);
    else if (attachment->stage == STAGE_STOPPED)
        warn(attacher, attachment,
             "%s was stopped, by a signal or a debugger, so it has runtime events only from when "
             "it went on.",
             label);
    else if (attachment->stage == STAGE_NAMING)
        warn(attacher, attachment,
             "%s was slow to answer: it was frozen, or busy with another tool's command. It has "
             "runtime events and managed names only from when it did.",
             label);
    else if (attachment->stage == STAGE_BROKEN && fault)
        warn(attacher, attachment, UNREACHED "%s.", fault);
}

static void loss_tell(struct attacher *attacher, const struct attachment *attachment)
{
    struct warnings *warnings = &attacher->settings->recording->warnings;
    const struct recorded_runtime *runtime = attachment->runtime;
    bool lacks_names = runtime->process->managed.complete_until_ns <= 0;
    if (attachment->stage != STAGE_RECORDING && lacks_names && attachment->finalizer_tid != 0 &&
        !attachment->has_warned)
        warnings_add(warnings,
                     "%s ended before its runtime had listed its code, so its events and managed "
                     "names are missing.",
                     attachment->target->name);
    else if (runtime->is_cut_off)
        warnings_add(warnings,
                     "%s was killed or crashed, so the last 100 ms of its runtime's events are "
                     "missing.",
                     attachment->target->name);
}

// False once it has gone.
static bool attachment_follow(struct attacher *attacher, struct attachment *attachment)
{
    struct recorded_runtime *runtime = attachment->runtime;
    bool is_waiting = attachment->stage <= STAGE_STOPPED;
    if ((is_waiting || recorded_runtime_is_over(runtime)) && has_gone(attachment)) {
        recorded_runtime_give_up(runtime);
        loss_tell(attacher, attachment);
        return false;
    }
    if (is_waiting && !attacher->is_stopping)
        attachment_try(attacher, attachment);
    if (attachment->stage < STAGE_RECORDING && runtime->fault)
        stage_enter(attachment, STAGE_BROKEN);
    else if (attachment->stage == STAGE_NAMING && session_script_is_idle(&runtime->link.script))
        stage_enter(attachment, STAGE_RECORDING);
    if (is_overdue(attachment) || attachment->stage == STAGE_STOPPED)
        trouble_tell(attacher, attachment);
    return true;
}

static bool is_known(void *state, uint32_t pid)
{
    const GPtrArray *attachments = ((const struct attacher *)state)->attachments;
    for (unsigned i = 0; i < attachments->len; i++) {
        if (((const struct attachment *)attachments->pdata[i])->target->pid == pid)
            return true;
    }
    return false;
}

static void on_found(void *state, uint32_t pid, bool is_new)
{
    struct attacher *attacher = state;
    const struct runtime_source_settings *settings = attacher->settings;
    // The process table must have heard of its exec. At the start, samples must wait for us.
    if (settings->kernel && attacher->has_begun)
        kernel_source_read(settings->kernel, true);
    g_autoptr(dotnet_process) target = dotnet_process_read(pid);
    if (!target ||
        (!dotnet_process_thread(pid, "Finalizer") && !dotnet_process_thread(pid, "EventPipe")))
        return;
    struct attachment *attachment = g_new0(struct attachment, 1);
    *attachment = (struct attachment){
        .runtime = recorded_runtime_new(settings, pid),
        .target = g_steal_pointer(&target),
        .is_initial = !attacher->has_begun,
        .is_new = is_new,
        .since_ns = clock_now_ns(),
    };
    g_ptr_array_add(attacher->runtimes, attachment->runtime);
    g_ptr_array_add(attacher->attachments, attachment);
    attachment_try(attacher, attachment);
}

static void attachments_follow(struct attacher *attacher)
{
    for (unsigned i = attacher->attachments->len; i-- > 0;) {
        struct attachment *attachment = attacher->attachments->pdata[i];
        if (!attachment_follow(attacher, attachment)) {
            g_ptr_array_remove_fast(attacher->runtimes, attachment->runtime);
            g_ptr_array_remove_index_fast(attacher->attachments, i);
        }
    }
}

void attacher_tick(struct attacher *attacher)
{
    attachments_follow(attacher);
    if (!attacher->is_stopping)
        runtime_finder_look(&attacher->finder);
}

bool attacher_new(const struct runtime_source_settings *settings, GPtrArray *runtimes,
                  struct attacher **made, GError **error)
{
    struct guard guard;
    if (!session_guard_start(&guard, error))
        return false;
    struct attacher *attacher = *made = g_new0(struct attacher, 1);
    *attacher = (struct attacher){
        .settings = settings,
        .runtimes = runtimes,
        .attachments = g_ptr_array_new_with_free_func(attachment_free),
        .finder = {settings->scope, on_found, is_known, attacher},
        .guard = guard,
    };
    attacher_tick(attacher);
    attacher->has_begun = true;
    return true;
}

void attacher_free(struct attacher *attacher)
{
    guard_finish(&attacher->guard);
    g_ptr_array_unref(attacher->attachments);
    runtime_finder_deinit(&attacher->finder);
    g_free(attacher);
}

static bool is_under_way(const struct attachment *attachment)
{
    return (attachment->stage == STAGE_STARTING || attachment->stage == STAGE_NAMING) &&
           !attachment->has_warned;
}

bool attacher_is_ready(const struct attacher *attacher)
{
    for (unsigned i = 0; i < attacher->attachments->len; i++) {
        const struct attachment *attachment = attacher->attachments->pdata[i];
        if (attachment->is_initial && is_under_way(attachment))
            return false;
    }
    return true;
}

int64_t attacher_horizon_ns(const struct attacher *attacher)
{
    int64_t horizon_ns = INT64_MAX, now_ns = clock_now_ns();
    bool is_ready = attacher_is_ready(attacher);
    for (unsigned i = 0; i < attacher->attachments->len; i++) {
        const struct attachment *attachment = attacher->attachments->pdata[i];
        if (!attachment->runtime->process->managed.is_awaited)
            continue;
        if (!is_ready && attachment->is_initial && is_under_way(attachment))
            return INT64_MIN;
        if (now_ns - attachment->since_ns < LATER_HOLD_NS)
            horizon_ns = MIN(horizon_ns, attachment->since_ns - LATER_HOLD_NS / 4);
    }
    return horizon_ns;
}

// Names are whole unless some were lost, or came without a size.
static void last_wishes_ask(const struct attacher *attacher, struct recorded_runtime *runtime)
{
    const struct managed_code *code = &runtime->process->managed;
    bool lacks_names = session_plan_has_names(attacher->settings->plan) &&
                       (code->has_unsized || code->complete_until_ns != INT64_MAX);
    recorded_runtime_ask(runtime,
                         (struct brief_wish){lacks_names && !runtime->link.script.has_last_rundown,
                                             wants_looks(attacher)});
}

void attacher_stop(struct attacher *attacher)
{
    attacher->is_stopping = true;
    attachments_follow(attacher);
    for (unsigned i = 0; i < attacher->attachments->len; i++) {
        struct attachment *attachment = attacher->attachments->pdata[i];
        struct recorded_runtime *runtime = attachment->runtime;
        if (attachment->stage == STAGE_BROKEN)
            trouble_tell(attacher, attachment);
        if (attachment->stage <= STAGE_STOPPED)
            recorded_runtime_give_up(runtime);
        else if (attachment->stage == STAGE_RECORDING && runtime->sessions->len > 0)
            last_wishes_ask(attacher, runtime);
    }
}

void attacher_finish(struct attacher *attacher)
{
    for (unsigned i = 0; i < attacher->attachments->len; i++) {
        const struct attachment *attachment = attacher->attachments->pdata[i];
        const struct recorded_runtime *runtime = attachment->runtime;
        if (runtime->is_cut_off || runtime->fault)
            loss_tell(attacher, attachment);
    }
}
