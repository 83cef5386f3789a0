#include "cli/perfview/translation.h"

#include "base/near_names.h"
#include "cli/perfview/kernel_events.h"
#include "cli/perfview/operands.h"
#include "cli/perfview/runtime_events.h"
#include "cli/perfview/stop_conditions.h"
#include "cli/perfview/stop_variables.h"
#include "cli/perfview/targets.h"
#include "cli/perfview/wording.h"

#define COLLECT_RING_MB "500"

void translation_deinit(struct translation *self)
{
    vector_deinit(&self->words);
    vector_deinit(&self->notes);
    typed_line_deinit(&self->line);
}

static bool user_verb_take(struct typed_line *line, GError **error)
{
    if (line->operands.count == 0)
        return fail_usage(error, "UserCommand takes GCStats, JITStats or SaveCPUStacksAsCsv");
    const char *word = line->operands.items[0];
    const struct verb *verb = verb_find(user_verbs, word);
    if (!verb) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (verb = user_verbs; verb->word; verb++)
            g_ptr_array_add(names, (void *)verb->word);
        g_autofree char *near = near_names(word, names);
        return fail_usage(error, "there is no user command '%s'; the nearest are %s", word, near);
    }
    line->verb = *verb;
    memmove(line->operands.items, line->operands.items + 1, --line->operands.count * sizeof word);
    return true;
}

// PerfView heeds these here, so to ignore them would be to do something else than was asked.
static bool misfits_refuse(const struct typed_line *line, GError **error)
{
    static const struct {
        const char *name;
        unsigned kinds;
        const char *remedy;
    } misfits[] = {
        {"StartOnPerfCounter", KIND_RUN, "start the command, and give it to collect"},
        {"StartOnPerfCounter", KIND_SNAPSHOT, "type collect /StopOnPerfCounter:... /DumpHeap"},
        {"CollectMultiple", KIND_RUN, "start the command, and give it to collect"},
        {"DumpHeap", KIND_RUN, "the command has exited by then, so give it to collect"},
        {"DumpHeap", KIND_END, "give it to start"},
        {"StopCommand", KIND_RUN, "put that command after this one"},
        {"StopCommand", KIND_END, "give it to start"},
        {"DataFile", KIND_OURS, "-o names its file"},
        {"SkipMSec", KIND_VIEW, "choose the range in the viewer"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(misfits); i++) {
        if (line->verb.kind & misfits[i].kinds && typed_line_text(line, misfits[i].name))
            return fail_usage(error, "/%s does not work with %s: %s", misfits[i].name,
                              line->verb.word, misfits[i].remedy);
    }
    return true;
}

static bool table_apply(struct translation *self, GError **error)
{
    for (const struct qualifier *row = qualifiers; row->name; row++) {
        const char *text = typed_line_text(&self->line, row->name);
        if (!text || !(row->kinds & self->line.verb.kind))
            continue;
        if (row->effect == EFFECT_REFUSAL)
            return fail_usage(error, "/%s cannot work here: it %s", row->name, row->text);
        if (row->effect == EFFECT_NOTE)
            translation_note(self, "/%s has no effect: %s", row->name, row->text);
        if (row->effect == EFFECT_OPTION)
            translation_set(self, row->text, row->type == QUALIFIER_SWITCH ? NULL : text);
    }
    return true;
}

// PerfView's collect always has a ring, also with a time limit; its start has one only if asked.
static void ring_translate(struct translation *self)
{
    const struct typed_line *line = &self->line;
    const struct setting *ring = typed_line_setting(line, "CircularMB");
    if (ring && ring->is_on)
        return;
    if (strcmp(line->verb.word, "collect") == 0 && typed_line_text(line, "MaxCollectSec"))
        translation_set(self, "--ring-mb", COLLECT_RING_MB);
    else if (strcmp(line->verb.word, "start") == 0 && ring)
        translation_set(self, "--ring-mb", "0");
}

static bool recording_translate(struct translation *self, GError **error)
{
    ring_translate(self);
    target_translate(self);
    bool samples_cpu = true;
    if (!kernel_events_translate(self, &samples_cpu, error) ||
        !runtime_events_translate(self, samples_cpu, error) ||
        !stop_conditions_translate(self, error))
        return false;
    const char *command = typed_line_text(&self->line, "StopCommand");
    if (command)
        translation_set(self, "--stop-command", stop_variables_replace(&self->line.arena, command));
    return true;
}

static void rest_append(struct translation *self)
{
    const struct typed_line *line = &self->line;
    for (size_t i = 0; i < line->options.count; i++)
        vector_push(&self->words, line->options.items[i]);
    bool ends_options = line->verb.kind == KIND_RUN;
    for (size_t i = 0; i < line->operands.count; i++)
        ends_options |= line->operands.items[i][0] == '-';
    if (ends_options)
        vector_push(&self->words, "--");
    for (size_t i = 0; i < line->operands.count; i++)
        vector_push(&self->words, line->operands.items[i]);
}

static bool line_reword(struct translation *self, GError **error)
{
    struct typed_line *line = &self->line;
    if (line->verb.kind == KIND_USER && !user_verb_take(line, error))
        return false;
    if (line->verb.refusal)
        return fail_usage(error, "%s is not available: %s", line->verb.word, line->verb.refusal);
    if (!line->verb.command)
        return true;
    self->is_reworded = true;
    vector_push(&self->words, line->verb.command);
    if (!misfits_refuse(line, error) || !operands_translate(self, error) ||
        !table_apply(self, error))
        return false;
    if (line->verb.kind & KIND_RECORDS && !recording_translate(self, error))
        return false;
    rest_append(self);
    return true;
}

// Only the names of the files that it reads may change.
static bool line_keep(struct translation *self, const char *const *words, GError **error)
{
    word_list *operands = &self->line.operands;
    g_autofree const char **typed = g_memdup2(operands->items, operands->count * sizeof *typed);
    size_t count = operands->count, next = 0;
    if (self->line.verb.kind & (KIND_READ | KIND_VIEW) && !operands_translate(self, error))
        return false;
    for (; *words; words++)
        vector_push(&self->words,
                    next < count && *words == typed[next] ? operands->items[next++] : *words);
    return true;
}

bool translation_make(struct translation *self, const char *const *words,
                      const struct surroundings *surroundings, GError **error)
{
    *self = (struct translation){0};
    if (!typed_line_parse(&self->line, words, surroundings, error))
        return false;
    bool is_kept = self->line.is_ours || !self->line.verb.word;
    if (!(is_kept ? line_keep(self, words, error) : line_reword(self, error)))
        return false;
    vector_push(&self->words, NULL);
    return true;
}
