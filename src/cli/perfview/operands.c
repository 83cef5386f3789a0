#include "cli/perfview/operands.h"

#include "cli/perfview/file_names.h"
#include "cli/perfview/wording.h"

// The operand at `index`, or else /DataFile, or else `fallback`. No operand may follow it.
static bool data_file_take(struct translation *self, size_t index, const char *fallback,
                           const char **name, GError **error)
{
    word_list *operands = &self->line.operands;
    const char *qualified = typed_line_text(&self->line, "DataFile");
    *name = index < operands->count ? operands->items[index] : qualified ?: fallback;
    const char *other = index + 1 < operands->count ? operands->items[index + 1] : qualified;
    operands->count = MIN(operands->count, index);
    return !other || strcmp(other, *name) == 0 ||
           fail_usage(error, "%s takes one file, not both '%s' and '%s'", self->line.verb.word,
                      *name, other);
}

static bool names_output(const struct typed_line *line)
{
    return typed_line_has_option(line, "-o") || typed_line_has_option(line, "--output");
}

static const char *default_data_file(const struct typed_line *line)
{
    return typed_line_text(line, "GCCollectOnly") ? "PerfViewGCCollectOnly.etl"
           : typed_line_text(line, "GCOnly")      ? "PerfViewGCOnly.etl"
                                                  : PERFVIEW_DATA_FILE;
}

static bool recording_file_take(struct translation *self, GError **error)
{
    struct typed_line *line = &self->line;
    if (!line->has_perfview_words)
        return true;
    const char *name = NULL;
    size_t index = line->verb.kind == KIND_RUN ? line->operands.count : 0;
    if (!data_file_take(self, index, default_data_file(line), &name, error))
        return false;
    if (names_output(line))
        return true;
    const char *path = recording_name(&line->arena, name);
    translation_add(self, "-o", path);
    if (path != name && line->surroundings->is_file(name))
        translation_note(self, "the file is %s; read it under that name, since %s is another file",
                         path, name);
    else if (path != name)
        translation_note(self, "the file is %s, which commands also find as %s", path, name);
    return name_check_writable(name, error);
}

static bool process_take(struct translation *self, GError **error)
{
    struct typed_line *line = &self->line;
    const char *process = typed_line_text(line, "Process");
    if (line->operands.count == 0 && process)
        vector_push(&line->operands, process);
    if (line->operands.count == 0)
        return typed_line_has_option(line, "--help") ||
               fail_usage(error, "%s takes a process, by pid or name; 'perfglass ps' lists them",
                          line->verb.word);
    line->operands.items[0] = translation_process(self, line->operands.items[0]);
    return true;
}

static bool snapshot_file_take(struct translation *self, GError **error)
{
    struct typed_line *line = &self->line;
    const char *name = NULL;
    if (!data_file_take(self, 1, "PerfViewGCHeap", &name, error))
        return false;
    if (names_output(line))
        return true;
    translation_add(self, "-o", snapshot_name(&line->arena, line->surroundings, name));
    return name_check_writable(name, error);
}

// SaveCPUStacksAsCsv FILE [PROCESS [SAMPLES [LastProcess|GreatestMSec]]]. SAMPLES is about symbols.
static const char *stack_operands_take(struct translation *self)
{
    word_list *operands = &self->line.operands;
    const char *process = operands->count > 1 ? operands->items[1] : NULL;
    self->prefers_busiest =
        operands->count > 3 && g_ascii_strcasecmp(operands->items[3], "GreatestMSec") == 0;
    if (operands->count <= 4)
        operands->count = MIN(operands->count, 1);
    return process;
}

static void process_to_read_take(struct translation *self)
{
    struct typed_line *line = &self->line;
    const char *process = line->verb.action == ACTION_CPU_FILE ? stack_operands_take(self) : NULL;
    process = process ?: typed_line_text(line, "Process");
    if (!process || strcmp(process, "*") == 0)
        return;
    if (line->verb.kind == KIND_READ)
        translation_set(self, "--process", translation_process(self, process));
    else
        translation_note(self, "/Process has no effect: choose the process in the viewer");
}

static bool files_to_read_take(struct translation *self, GError **error)
{
    struct typed_line *line = &self->line;
    process_to_read_take(self);
    const char *qualified = typed_line_text(line, "DataFile");
    if (line->operands.count == 0 && line->has_perfview_words)
        vector_push(&line->operands, qualified ?: default_data_file(line));
    else if (qualified && strcmp(recording_name(&line->arena, qualified),
                                 recording_name(&line->arena, line->operands.items[0])) != 0)
        return fail_usage(error, "/DataFile names '%s' and an operand '%s'; leave one out",
                          qualified, line->operands.items[0]);
    for (size_t i = 0; i < line->operands.count; i++) {
        const char *name = line->operands.items[i];
        line->operands.items[i] = name_to_read(&line->arena, line->surroundings, name);
        if (line->operands.items[i] != name && line->is_ours)
            translation_note(self, "reading %s for %s", line->operands.items[i], name);
    }
    return true;
}

bool operands_translate(struct translation *self, GError **error)
{
    enum verb_kind kind = self->line.verb.kind;
    if (kind & KIND_RECORDS)
        return recording_file_take(self, error);
    if (kind & (KIND_SNAPSHOT | KIND_FORCE_GC))
        return process_take(self, error) &&
               (kind != KIND_SNAPSHOT || snapshot_file_take(self, error));
    return !(kind & (KIND_READ | KIND_VIEW)) || files_to_read_take(self, error);
}
