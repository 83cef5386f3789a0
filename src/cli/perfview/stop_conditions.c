#include "cli/perfview/stop_conditions.h"

#include "cli/perfview/windows_counters.h"
#include "cli/perfview/wording.h"

#define DEFAULT_HOLD_SECONDS "3"

// In PerfView each trigger may watch a process of its own, and here all watch the same one.
struct conditions {
    struct translation *translation;
    const char *event_process; // of /Process; NULL for any
    bool has_stop, has_start;
    bool has_watched;
    const char *watched; // NULL for any
};

static bool process_watch(struct conditions *self, const char *process, GError **error)
{
    bool differs = process && self->watched ? g_ascii_strcasecmp(process, self->watched) != 0
                                            : process != self->watched;
    if (self->has_watched && differs &&
        !typed_line_has_option(&self->translation->line, "--trigger-process"))
        return fail_usage(error,
                          "one trigger watches %s and another %s; name the same process in "
                          "/Process and in each counter's instance",
                          self->watched ?: "any process", process ?: "any process");
    self->has_watched = true;
    self->watched = process;
    return true;
}

static void stop_add(struct conditions *self, const char *trigger)
{
    translation_add(self->translation, "--stop-on", trigger);
    self->has_stop = true;
}

static bool table_triggers_add(struct conditions *self, GError **error)
{
    struct translation *out = self->translation;
    for (const struct qualifier *row = qualifiers; row->name; row++) {
        if (row->effect != EFFECT_TRIGGER)
            continue;
        for (const char *const *text = typed_line_texts(&out->line, row->name); *text; text++) {
            if (row->type == QUALIFIER_AMOUNT)
                stop_add(self, translation_printf(out, "%s%sms", row->text, *text));
            else if (row->type == QUALIFIER_PATTERN && **text)
                stop_add(self, translation_printf(out, "%s~%s", row->text, *text));
            else
                stop_add(self, row->text);
            if (!process_watch(self, self->event_process, error))
                return false;
        }
    }
    return true;
}

// A comma ends an event only if another follows, so that a filter may hold one.
static char *event_cut(char **list)
{
    char *event = *list, *comma = strchr(event, ',');
    while (comma && comma[1 + strcspn(comma + 1, ",;=/")] != '/')
        comma = strchr(comma + 1, ',');
    *list = comma ? comma + 1 : NULL;
    if (comma)
        *comma = '\0';
    return g_strchug(event);
}

static bool events_add(struct conditions *self, GError **error)
{
    struct translation *out = self->translation;
    for (const char *const *text = typed_line_texts(&out->line, "StopOnEtwEvent"); *text; text++) {
        for (char *list = arena_text(&out->line.arena, *text); list;) {
            const char *event = event_cut(&list);
            stop_add(self, translation_printf(out, "event:%s", event));
            if (!strstr(event, ";Process=") && !process_watch(self, self->event_process, error))
                return false;
        }
    }
    return true;
}

static bool logs_add(struct conditions *self, GError **error)
{
    struct translation *out = self->translation;
    const char *const *text = typed_line_texts(&out->line, "StopOnEventLogMessage");
    for (; *text; text++) {
        char *pattern = arena_text(&out->line.arena, *text), *log = strsep(&pattern, "@");
        if (!pattern || !(strchr(log, '/') || out->line.surroundings->is_file(log)))
            return fail_usage(error, "only Windows has event logs; name a file for the log, as in "
                                     "/StopOnEventLogMessage:/var/log/app.log@PATTERN");
        stop_add(self, translation_printf(out, "log:%s~%s", log, pattern));
    }
    return true;
}

static bool counters_add(struct conditions *self, const char *qualifier, const char *option,
                         bool *has_any, GError **error)
{
    struct translation *out = self->translation;
    const char *seconds = typed_line_text(&out->line, "MinSecForTrigger") ?: DEFAULT_HOLD_SECONDS;
    for (const char *const *item = typed_line_items(&out->line, qualifier); *item; item++) {
        struct counter_match match;
        if (!counter_trigger_match(&out->line.arena, *item, seconds, &match, error))
            return false;
        translation_add(out, option, match.trigger);
        *has_any = true;
        if (match.caveat)
            translation_note(out, "%s", match.caveat);
        if (!match.is_of_process)
            continue;
        if (!match.process)
            translation_note(out, "'%s' tests each process alone, not their sum", match.trigger);
        if (!process_watch(self, match.process ? translation_process(out, match.process) : NULL,
                           error))
            return false;
    }
    return true;
}

static bool monitors_add(struct translation *self, GError **error)
{
    const char *last = NULL;
    const char *const *item = typed_line_items(&self->line, "MonitorPerfCounter");
    for (; *item; item++) {
        struct counter_match match;
        if (!counter_monitor_match(&self->line.arena, *item, &match, error))
            return false;
        if (g_strcmp0(match.provider, last) != 0)
            translation_add(self, "--counters", last = match.provider);
    }
    if (last)
        translation_note(self, "the counters of each .NET process are read once a second, and "
                               "'perfglass counters FILE' shows them in their own units");
    return true;
}

// PerfView accepts these without a trigger, where they mean nothing.
static void companions_add(const struct conditions *self)
{
    struct translation *out = self->translation;
    const struct typed_line *line = &out->line;
    bool has_own = typed_line_has_option(line, "--stop-on");
    const char *delay = typed_line_text(line, "DelayAfterTriggerSec");
    const char *decay = typed_line_text(line, "DecayToZeroHours");
    const char *process = self->has_watched ? self->watched : has_own ? self->event_process : NULL;
    if (delay && (self->has_stop || has_own))
        translation_set(out, "--delay-after-trigger", delay);
    if (decay && (self->has_stop || self->has_start || has_own))
        translation_set(out, "--decay-hours", decay);
    if (process)
        translation_set(out, "--trigger-process", process);
}

bool stop_conditions_translate(struct translation *out, GError **error)
{
    const char *process = typed_line_text(&out->line, "Process");
    struct conditions self = {
        out, process && strcmp(process, "*") != 0 ? translation_process(out, process) : NULL};
    if (!counters_add(&self, "StartOnPerfCounter", "--start-on", &self.has_start, error) ||
        !counters_add(&self, "StopOnPerfCounter", "--stop-on", &self.has_stop, error) ||
        !table_triggers_add(&self, error) || !events_add(&self, error) || !logs_add(&self, error))
        return false;
    companions_add(&self);
    return monitors_add(out, error);
}
