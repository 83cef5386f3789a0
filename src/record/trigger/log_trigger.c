// `log:FILE~REGEX`: a line that is added to a file.
#include "analysis/stacks/pattern.h"
#include "record/trigger/log_tail.h"
#include "record/trigger/trigger.h"

struct log_state {
    char *path;
    struct pattern *pattern;
    struct log_tail *tail;
    int64_t now_ns;
};

static bool log_parse(struct trigger *trigger, const char *text, GError **error)
{
    struct log_state *state = trigger->state;
    trigger->process = NULL;
    const char *start = *text == ':' ? text + 1 + strspn(text + 1, " ") : "";
    // No shell expands a ~ in the middle of a word.
    bool is_at_home = g_str_has_prefix(start, "~/");
    const char *tilde = strchr(start + is_at_home, '~');
    if (!tilde || tilde == start)
        return fail_usage(error,
                          "it takes a file and a pattern, as in log:/var/log/app.log~timeout");
    start += is_at_home ? strlen("~/") : 0;
    g_autofree char *name = g_strchomp(g_strndup(start, (size_t)(tilde - start)));
    g_autofree char *here = g_get_current_dir();
    state->path = g_path_is_absolute(name)
                      ? g_steal_pointer(&name)
                      : g_build_filename(is_at_home ? g_get_home_dir() : here, name, NULL);
    return pattern_new_live(tilde + 1 + strspn(tilde + 1, " "), true, &state->pattern, error);
}

static void on_line(void *pointer, const char *line)
{
    struct trigger *trigger = pointer;
    struct log_state *state = trigger->state;
    // Our own messages quote triggers and what fired them, and a service's go to the system's log.
    if (trigger->board->firing.reason || strstr(line, trigger->text) ||
        strstr(line, "perfglass: ") || !trigger_search(trigger, state->pattern, line))
        return;
    g_autofree char *quoted = trigger_quote(line);
    trigger_fire(trigger, (struct firing){state->now_ns}, "%s", quoted);
}

static bool log_start(struct trigger *trigger, GError **error)
{
    struct log_state *state = trigger->state;
    return log_tail_open(state->path, on_line, trigger, &state->tail, error);
}

static void log_deinit(struct trigger *trigger)
{
    struct log_state *state = trigger->state;
    g_clear_pointer(&state->tail, log_tail_free);
    pattern_free(state->pattern);
    g_free(state->path);
}

static void log_check(struct trigger *trigger, int64_t now_ns)
{
    struct log_state *state = trigger->state;
    state->now_ns = now_ns;
    log_tail_read(state->tail, now_ns);
}

static void log_finish(struct trigger *trigger, int64_t stop_ns)
{
    struct log_state *state = trigger->state;
    state->now_ns = stop_ns;
    log_tail_read(state->tail, INT64_MAX);
}

static bool lacks_file(const struct trigger *trigger)
{
    const struct log_state *state = trigger->state;
    return state->tail && !log_tail_has_file(state->tail);
}

static char *log_describe(const struct trigger *trigger)
{
    return lacks_file(trigger) ? g_strdup("no such file yet") : NULL;
}

static char *log_explain(const struct trigger *trigger)
{
    return lacks_file(trigger) ? g_strdup("its file never appeared, or could not be read") : NULL;
}

const struct trigger_kind log_triggers[] = {
    {"log", .state_bytes = sizeof(struct log_state), .parse = log_parse, .start = log_start,
     .deinit = log_deinit, .check = log_check, .finish = log_finish, .describe = log_describe,
     .explain = log_explain},
    {NULL},
};
