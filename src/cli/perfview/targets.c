#include "cli/perfview/targets.h"

#include "cli/perfview/wording.h"

static bool names_target(const struct typed_line *line)
{
    return typed_line_has_option(line, "--pid") || typed_line_has_option(line, "-p") ||
           typed_line_has_option(line, "--process") || typed_line_has_option(line, "--cgroup") ||
           typed_line_has_option(line, "--all");
}

void target_translate(struct translation *self)
{
    const char *focus = typed_line_text(&self->line, "FocusProcess");
    if (self->line.verb.kind == KIND_RUN && focus)
        translation_note(self, "/FocusProcess has no effect: run records the command and its "
                               "children, and nothing else");
    if (self->line.verb.kind == KIND_RUN || names_target(&self->line))
        return;
    if (focus)
        translation_add(self, focus[strspn(focus, G_CSET_DIGITS)] ? "--process" : "--pid",
                        translation_process(self, focus));
    else if (typed_line_text(&self->line, "Process"))
        translation_note(self, "as in PerfView, /Process does not narrow what is recorded; "
                               "/FocusProcess does");
}

static void filter_translate(struct translation *self, const char *key, const char *option,
                             char *processes)
{
    const struct typed_line *line = &self->line;
    if (line->verb.kind == KIND_RUN || names_target(line) ||
        typed_line_text(line, "FocusProcess")) {
        translation_note(self, "%s has no effect: every recorded process gets the provider", key);
        return;
    }
    for (const char *process; (process = strsep(&processes, " "));) {
        if (*process != '\0')
            translation_add(self, option, translation_process(self, process));
    }
    translation_note(self,
                     "%s limits all that is recorded, since every recorded process gets every "
                     "provider; --all records the whole machine",
                     key);
}

const char *process_filters_take(struct translation *self, const char *spec)
{
    static const char *const filters[][2] = {{"@ProcessIDFilter", "--pid"},
                                             {"@ProcessNameFilter", "--process"}};
    char *rest = arena_text(&self->line.arena, spec);
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        char *key = strcasestr(rest, filters[i][0]),
             *equals = key ? key + strlen(filters[i][0]) : NULL;
        if (!key || *equals != '=')
            continue;
        char *end = strchrnul(equals, ';');
        g_autofree char *processes = g_strndup(equals + 1, (size_t)(end - equals - 1));
        // One that names none stays, to be refused.
        if (*g_strstrip(g_strdelimit(processes, "\",", ' ')) == '\0')
            continue;
        filter_translate(self, filters[i][0], filters[i][1], processes);
        memmove(key, end, strlen(end) + 1);
    }
    return rest;
}
