#include "record/trigger/triggers.h"

#include "base/near_names.h"
#include "base/printable.h"
#include "record/attach/dotnet_process.h"
#include "record/clock.h"
#include "record/target/proc_files.h"
#include "record/trigger/live_feed.h"

// A runtime sends what it has every 100 ms, one thread's events after another's.
#define HOLD_NS (150 * (int64_t)NS_PER_MS)

struct triggers {
    struct trigger_board board;
    struct trigger *all;
    size_t count;
    struct live_feed *feed;
    int64_t horizon_ns;
};

static bool kind_find(const char *word, const struct trigger_kind **found, GError **error)
{
    static const struct trigger_kind *const families[] = {
        load_triggers,      counter_triggers, gc_triggers,
        exception_triggers, event_triggers,   log_triggers,
    };
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        for (*found = families[i]; (*found)->word; (*found)++) {
            if (g_ascii_strcasecmp((*found)->word, word) == 0)
                return true;
            g_ptr_array_add(words, (void *)(*found)->word);
        }
    }
    g_autofree char *near = near_names(word, words);
    return fail_usage(error, "there is no such trigger; the nearest are %s", near);
}

static bool fail_in(const char *text, GError **error)
{
    g_prefix_error(error, "trigger '%s': ", text);
    return false;
}

static bool trigger_add(struct triggers *triggers, const struct trigger_wish *wish,
                        const char *text, GError **error)
{
    size_t length = strcspn(text, " <>=~:");
    g_autofree char *word = g_strndup(text, length);
    const struct trigger_kind *kind = NULL;
    if (!g_utf8_validate(text, -1, NULL))
        return fail_usage(error, "it is not valid UTF-8");
    if (!kind_find(word, &kind, error))
        return false;
    struct trigger *trigger = &triggers->all[triggers->count++];
    *trigger = (struct trigger){
        .kind = kind,
        .board = &triggers->board,
        .text = text,
        .process = wish->process,
        .threshold.decay_ns = wish->decay_ns,
        .state = g_malloc0(kind->state_bytes),
    };
    const char *rest = text + length + strspn(text + length, " ");
    if (!kind->parse(trigger, rest, error))
        return false;
    // Whoever meant seconds should see it.
    if (*rest == '>' && trigger->threshold.unit == MEASURE_NS &&
        g_ascii_isdigit(strchr(rest, '\0')[-1]))
        trigger->text = arena_printf(&triggers->board.arena, "%sms", text);
    return true;
}

bool triggers_parse(const struct trigger_wish *wish, struct triggers **made, GError **error)
{
    g_autoptr(triggers) triggers = g_new0(struct triggers, 1);
    triggers->horizon_ns = INT64_MAX;
    triggers->all = g_new0(struct trigger, g_strv_length((char **)wish->texts));
    if (wish->process && *wish->process == '\0')
        return fail_usage(error, "--trigger-process takes a name or a pid");
    for (const char *const *text = wish->texts; *text; text++) {
        // A script from Windows leaves a CR, which no pattern would ever find.
        char *bare = g_strchug(arena_text(&triggers->board.arena, *text));
        for (char *end = strchr(bare, '\0'); end > bare && strchr("\r\n", end[-1]); end--)
            end[-1] = '\0';
        if (!trigger_add(triggers, wish, bare, error))
            return fail_in(*text, error);
    }
    struct trigger_board *board = &triggers->board;
    vector_push(&board->providers, (struct ipc_provider){0});
    vector_push(&board->counters, NULL);
    vector_push(&board->kernel_events, NULL);
    triggers->feed = live_feed_new(triggers->all, triggers->count);
    *made = g_steal_pointer(&triggers);
    return true;
}

void triggers_free(struct triggers *triggers)
{
    g_clear_pointer(&triggers->feed, live_feed_free);
    for (size_t i = 0; i < triggers->count; i++) {
        struct trigger *trigger = &triggers->all[i];
        if (trigger->kind->deinit)
            trigger->kind->deinit(trigger);
        g_free(trigger->state);
    }
    g_free(triggers->all);
    vector_deinit(&triggers->board.providers);
    vector_deinit(&triggers->board.counters);
    vector_deinit(&triggers->board.kernel_events);
    arena_deinit(&triggers->board.arena);
    g_free(triggers);
}

struct trigger_needs triggers_needs(const struct triggers *triggers)
{
    const struct trigger_board *board = &triggers->board;
    return (struct trigger_needs){board->providers.items, board->counters.items,
                                  board->kernel_events.items};
}

static bool is_dotnet(uint32_t pid)
{
    g_autofree char *text = g_strdup_printf("%u", pid);
    g_autoptr(dotnet_process) process = NULL;
    g_autoptr(GError) cause = NULL;
    return dotnet_process_find(text, &process, &cause);
}

static bool has_dotnet(const struct scope *scope)
{
    g_autoptr(GArray) pids = scope_list(scope);
    for (unsigned i = 0; i < pids->len; i++) {
        if (is_dotnet(g_array_index(pids, uint32_t, i)))
            return true;
    }
    return false;
}

static bool meets_process(struct trigger *trigger, const struct scope *scope)
{
    g_autoptr(GArray) pids = scope_list(scope);
    for (unsigned i = 0; i < pids->len && !trigger->has_met_process; i++) {
        struct process_names names = process_names_read(g_array_index(pids, uint32_t, i), NULL);
        trigger_admits(trigger, &names);
        process_names_deinit(&names);
    }
    return trigger->has_met_process;
}

// What a command, a cgroup or the machine will run later is not known.
static bool target_verify(struct trigger *trigger, const struct scope *scope, GError **error)
{
    uint32_t pid = trigger->process ? proc_id_parse(trigger->process) : 0;
    if (pid != 0 && (proc_stat_has_exited(proc_stat_read(pid)) || !scope_has(scope, pid)))
        return fail_with(error, "it is limited to process %u, which is not among those recorded",
                         pid);
    if (trigger->process && !meets_process(trigger, scope) && scope->kind == SCOPE_PROCESSES)
        return fail_with(error,
                         "it is limited to '%s', and none of the recorded processes has that name",
                         trigger->process);
    if (!trigger->needs_runtime || (pid == 0 && scope->kind != SCOPE_PROCESSES) ||
        (pid != 0 ? is_dotnet(pid) : has_dotnet(scope)))
        return true;
    return fail_with(error, "it needs a .NET process, and %s is not one; 'perfglass ps' lists them",
                     pid != 0 ? trigger->process : scope->label);
}

bool triggers_start(struct triggers *triggers, const struct scope *scope, GError **error)
{
    triggers->board.scope = scope;
    for (size_t i = 0; i < triggers->count; i++) {
        struct trigger *trigger = &triggers->all[i];
        trigger->threshold.start_ns = clock_now_ns();
        if (!target_verify(trigger, scope, error) ||
            (trigger->kind->start && !trigger->kind->start(trigger, error)))
            return fail_in(trigger->text, error);
    }
    return true;
}

static const struct firing *firing_of(const struct triggers *triggers)
{
    return triggers->board.firing.reason ? &triggers->board.firing : NULL;
}

void triggers_take(struct triggers *triggers, const struct timeline_entry *entry)
{
    if (!firing_of(triggers))
        live_feed_take(triggers->feed, entry);
}

void triggers_reach(struct triggers *triggers, int64_t horizon_ns)
{
    triggers->horizon_ns = horizon_ns;
}

void triggers_note_attaching(struct triggers *triggers, bool is_attaching)
{
    triggers->board.is_attaching = is_attaching;
}

void triggers_note_losses(struct triggers *triggers, uint64_t lost_events)
{
    if (lost_events > 0)
        triggers->board.lost_until_ns = clock_now_ns();
}

const struct firing *triggers_check(struct triggers *triggers, int64_t now_ns)
{
    live_feed_check(triggers->feed,
                    (struct check_time){now_ns, MIN(now_ns - HOLD_NS, triggers->horizon_ns)});
    for (size_t i = 0; i < triggers->count && !firing_of(triggers); i++) {
        struct trigger *trigger = &triggers->all[i];
        if (trigger->kind->check)
            trigger->kind->check(trigger, now_ns);
    }
    return firing_of(triggers);
}

const struct firing *triggers_finish(struct triggers *triggers, int64_t stop_ns)
{
    live_feed_check(triggers->feed, (struct check_time){clock_now_ns(), INT64_MIN});
    live_feed_release(triggers->feed, INT64_MAX);
    for (size_t i = 0; i < triggers->count; i++) {
        struct trigger *trigger = &triggers->all[i];
        if (trigger->kind->finish)
            trigger->kind->finish(trigger, stop_ns);
    }
    return triggers->board.firing.time_ns <= stop_ns ? firing_of(triggers) : NULL;
}

char *triggers_describe(const struct triggers *triggers)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < triggers->count; i++) {
        const struct trigger *trigger = &triggers->all[i];
        g_autofree char *state = trigger->kind->describe ? trigger->kind->describe(trigger) : NULL;
        g_string_append_printf(text, "%s%s", i > 0 ? " or " : "", trigger->text);
        if (state)
            g_string_append_printf(text, " (%s)", state);
    }
    return printable_copy(text->str);
}

static char *silence_explain(const struct triggers *triggers, const struct trigger *trigger)
{
    if (trigger->needs_runtime && !live_feed_has_runtime(triggers->feed))
        return g_strdup("no events came from a .NET runtime");
    if (trigger->process && !trigger->has_met_process)
        return g_strdup_printf("it is limited to '%s', and no such process was seen",
                               trigger->process);
    return trigger->kind->explain ? trigger->kind->explain(trigger) : NULL;
}

void triggers_warn(const struct triggers *triggers, struct warnings *warnings)
{
    for (size_t i = 0; i < triggers->count; i++) {
        const struct trigger *trigger = &triggers->all[i];
        g_autofree char *cause = silence_explain(triggers, trigger);
        if (cause)
            warnings_add(warnings, "The trigger '%s' could not fire: %s.", trigger->text, cause);
        if (trigger->has_slow_pattern)
            warnings_add(warnings,
                         "The trigger '%s' may have missed a match: its pattern took too long on "
                         "some text. Give it fewer wildcards.",
                         trigger->text);
        if (trigger->kind->check_process && trigger->threshold.unit == MEASURE_NS &&
            live_feed_has_losses(triggers->feed))
            warnings_add(warnings,
                         "The trigger '%s' could not time what was under way when events were "
                         "lost. A larger --buffer-mb loses fewer.",
                         trigger->text);
    }
}
