#include "record/runtime/attachment.h"

#include "model/recorded.h"
#include "record/target/proc_files.h"

#include <unistd.h>

#define VERDICT_AFTER_NS NS_PER_SECOND // a start or an exit takes less than this
#define FIRST_ANSWER_NS (5 * NS_PER_SECOND)
#define RUNDOWN_NS (30 * NS_PER_SECOND)

#define UNREACHED "A .NET runtime was not reached, so its events and managed names are missing: "
#define UNHEARD                                                                                    \
    "It has no runtime events for as long as that lasted, and no managed names if it lasted to "   \
    "the end."

enum {
    MOST_WARNINGS = 20
};

static void stage_enter(struct attachment *attachment, enum attach_stage stage)
{
    if (attachment->stage != stage)
        attachment->since_ns = clock_now_ns();
    attachment->has_warned &= attachment->stage == stage;
    attachment->stage = stage;
}

// A machine can start such processes without end.
G_GNUC_PRINTF(2, 3)
static void warn(struct attachment *attachment, const char *format, ...)
{
    attachment->has_warned = true;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    warnings_add(&attachment->site->settings->recording->warnings, "%s",
                 ++attachment->site->warning_count <= MOST_WARNINGS
                     ? sentence
                     : "More .NET runtimes were reached late or not at all, or were killed.");
}

static void fault_note(struct attachment *attachment)
{
    if (attachment->stage < STAGE_RECORDING && attachment->runtime->fault)
        stage_enter(attachment, STAGE_BROKEN);
}

static bool wants_looks(const struct attachment *attachment)
{
    const struct session_plan *plan = attachment->site->settings->plan;
    return session_plan_has_names(plan) && plan->recorded & RECORDED_CONTENTION;
}

static void dial(struct attachment *attachment)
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
    link->guard = &attachment->site->guard;
    link->script.is_resumed = true;
    // The precompiled methods of a single-file program are named only by a rundown after their use.
    link->script.has_last_rundown = !dotnet_process_maps_runtime(attachment->target->pid);
    recorded_runtime_ask(runtime,
                         (struct brief_wish){session_plan_has_names(link->script.plan),
                                             wants_looks(attachment) && !attachment->is_new});
    stage_enter(attachment, STAGE_NAMING);
    runtime_link_advance(link);
}

// A command for a stopped process would be carried out at some later time, perhaps without us.
static void attachment_try(struct attachment *attachment)
{
    uint32_t pid = attachment->target->pid;
    attachment->finalizer_tid =
        attachment->finalizer_tid ?: dotnet_process_thread(pid, "Finalizer");
    char state = proc_stat_read(pid).state;
    if (state == 'T' || state == 't')
        stage_enter(attachment, STAGE_STOPPED);
    else if (attachment->finalizer_tid != 0)
        dial(attachment);
}

static bool has_gone(const struct attachment *attachment)
{
    uint32_t pid = attachment->target->pid;
    if (attachment->finalizer_tid == 0)
        return dotnet_process_thread(pid, "EventPipe") == 0;
    g_autofree char *path = g_strdup_printf("/proc/%u/task/%u", pid, attachment->finalizer_tid);
    return access(path, F_OK) != 0;
}

// What looks like a fault may be a start or an exit, unless it was so before we came.
static bool is_overdue(const struct attachment *attachment)
{
    int64_t patience_ns = VERDICT_AFTER_NS;
    bool is_naming = attachment->stage == STAGE_NAMING;
    if (is_naming && proc_stat_glance(attachment->target->pid).state != 'T')
        patience_ns = attachment->runtime->heard_ns ? RUNDOWN_NS : FIRST_ANSWER_NS;
    else if (attachment->stage == STAGE_STOPPED ||
             (attachment->stage == STAGE_BROKEN && attachment->is_initial && !attachment->socket))
        patience_ns = 0;
    return clock_now_ns() - attachment->since_ns >= patience_ns;
}

// Once for each stage.
static void trouble_tell(struct attachment *attachment)
{
    if (attachment->has_warned)
        return;
    const char *label = attachment->target->label, *fault = attachment->runtime->fault;
    if (attachment->stage == STAGE_STARTING)
        warn(attachment,
             "%s was suspended at its start, waiting for another tool "
             "(DOTNET_DiagnosticPorts). " UNHEARD,
             label);
    else if (attachment->stage == STAGE_STOPPED)
        warn(attachment, "%s was stopped, by a signal or a debugger. " UNHEARD, label);
    else if (attachment->stage == STAGE_NAMING)
        warn(attachment,
             "%s was slow to answer: it was stopped, frozen, or busy with another tool's "
             "command. " UNHEARD,
             label);
    else if (attachment->stage == STAGE_BROKEN && fault)
        warn(attachment, UNREACHED "%s.", fault);
}

static void loss_tell(struct attachment *attachment)
{
    const struct recorded_runtime *runtime = attachment->runtime;
    bool lacks_names = runtime->process->managed.complete_until_ns <= 0;
    if (attachment->stage != STAGE_RECORDING && lacks_names && attachment->finalizer_tid != 0 &&
        !attachment->has_warned)
        warnings_add(&attachment->site->settings->recording->warnings,
                     "%s ended before its runtime had listed its code, so its events and managed "
                     "names are missing.",
                     attachment->target->name);
    else if (runtime->is_cut_off)
        warn(attachment,
             "%s was killed or crashed, so the last 100 ms of its runtime's events are "
             "missing.",
             attachment->target->label);
}

struct attachment *attachment_new(struct attach_site *site, uint32_t pid, bool is_new)
{
    struct attachment found = {site, .is_new = is_new, .since_ns = clock_now_ns()};
    if (!dotnet_process_thread(pid, "Finalizer") && !dotnet_process_thread(pid, "EventPipe"))
        return NULL;
    if (!(found.target = dotnet_process_read(pid)))
        return NULL;
    found.runtime = recorded_runtime_new(site->settings, pid);
    struct attachment *attachment = g_memdup2(&found, sizeof found);
    attachment_try(attachment);
    fault_note(attachment);
    return attachment;
}

void attachment_free(struct attachment *attachment)
{
    g_clear_pointer(&attachment->socket, diagnostics_socket_free);
    dotnet_process_free(attachment->target);
    g_free(attachment);
}

// Only a cgroup can be left. One that is soon back is a new process to the kernel's side.
static void scope_check(struct attachment *attachment)
{
    const struct runtime_source_settings *settings = attachment->site->settings;
    uint32_t pid = attachment->target->pid;
    if (settings->scope->kind != SCOPE_CGROUP || attachment->has_left ||
        !pace_begin(&attachment->scope_check))
        return;
    bool is_inside = scope_has(settings->scope, pid) &&
                     process_table_find(settings->processes, pid) == attachment->runtime->process;
    pace_end(&attachment->scope_check, NS_PER_SECOND);
    attachment->has_left = !is_inside && !has_gone(attachment);
    if (attachment->has_left)
        attachment_stop(attachment);
}

bool attachment_follow(struct attachment *attachment)
{
    struct recorded_runtime *runtime = attachment->runtime;
    bool is_waiting = attachment->stage <= STAGE_STOPPED;
    if ((is_waiting || recorded_runtime_is_over(runtime)) &&
        (attachment->has_left || has_gone(attachment))) {
        recorded_runtime_give_up(runtime);
        loss_tell(attachment);
        return false;
    }
    if (is_overdue(attachment))
        trouble_tell(attachment);
    if (is_waiting && !runtime->link.is_broken)
        attachment_try(attachment);
    fault_note(attachment);
    if (attachment->stage == STAGE_NAMING && session_script_is_idle(&runtime->link.script))
        stage_enter(attachment, STAGE_RECORDING);
    scope_check(attachment);
    return true;
}

bool attachment_is_under_way(const struct attachment *attachment)
{
    return attachment->stage != STAGE_RECORDING && !attachment->has_warned;
}

void attachment_stop(struct attachment *attachment)
{
    struct recorded_runtime *runtime = attachment->runtime;
    const struct session_script *script = &runtime->link.script;
    const struct managed_code *code = &runtime->process->managed;
    // Names are whole unless some were lost, or came without a size.
    bool lacks_names = session_plan_has_names(script->plan) && !script->has_last_rundown &&
                       (code->has_unsized || code->complete_until_ns != INT64_MAX);
    // Its first answer would now come too late to be of use.
    bool is_mute = attachment->stage == STAGE_NAMING && !runtime->heard_ns &&
                   clock_now_ns() - attachment->since_ns >= VERDICT_AFTER_NS;
    if (is_mute)
        trouble_tell(attachment);
    if (attachment->stage <= STAGE_STOPPED || is_mute)
        recorded_runtime_give_up(runtime);
    else if (attachment->stage == STAGE_RECORDING && !script->is_stopping &&
             runtime->sessions->len > 0)
        recorded_runtime_ask(runtime, (struct brief_wish){lacks_names, wants_looks(attachment)});
    recorded_runtime_stop(runtime);
}

void attachment_finish(struct attachment *attachment)
{
    const struct recorded_runtime *runtime = attachment->runtime;
    fault_note(attachment);
    if (attachment->stage == STAGE_BROKEN && !runtime->is_cut_off && !has_gone(attachment))
        trouble_tell(attachment);
    else if (runtime->is_cut_off || runtime->fault)
        loss_tell(attachment);
}
