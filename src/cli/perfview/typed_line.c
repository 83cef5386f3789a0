#include "cli/perfview/typed_line.h"

#include "base/near_names.h"
#include "cli/perfview/file_names.h"
#include "cli/perfview/word_kinds.h"
#include "query/query.h"

void typed_line_deinit(struct typed_line *line)
{
    vector_deinit(&line->settings);
    vector_deinit(&line->options);
    vector_deinit(&line->option_names);
    vector_deinit(&line->operands);
    arena_deinit(&line->arena);
}

static bool fail_misspelt(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const struct qualifier *qualifier = qualifiers; qualifier->name; qualifier++)
        g_ptr_array_add(names, g_strconcat("/", qualifier->name, NULL));
    g_autofree char *near = near_names(name, names);
    return fail_usage(error, "/%s is neither a qualifier nor a file; the nearest are %s", name,
                      near);
}

static bool switch_parse(struct setting *setting, GError **error)
{
    const char *text = setting->text ?: "true";
    setting->is_on = g_ascii_strcasecmp(text, "true") == 0;
    setting->text = setting->is_on ? "true" : "false";
    return setting->is_on || *text == '\0' || g_ascii_strcasecmp(text, "false") == 0 ||
           fail_usage(error, "/%s is true or false, not '%s'", setting->qualifier->name, text);
}

static bool number_parse(struct setting *setting, struct arena *arena, GError **error)
{
    char *end = NULL;
    double number = g_ascii_strtod(setting->text, &end);
    if (*end != '\0' || !g_ascii_isdigit(setting->text[*setting->text == '.']) || number > 1e12)
        return fail_usage(error, "/%s takes a number, 0 or more, not '%s'",
                          setting->qualifier->name, setting->text);
    setting->text = arena_printf(arena, "%.15g", number);
    setting->is_on = number > 0 || setting->qualifier->type == QUALIFIER_NUMBER;
    return true;
}

static bool setting_add(struct typed_line *line, struct word word, GError **error)
{
    const char *name = word.qualifier->name;
    enum qualifier_type type = word.qualifier->type;
    struct setting setting = {word.qualifier, word.value, true};
    if (type != QUALIFIER_SWITCH && (!word.value || (!*word.value && type != QUALIFIER_PATTERN)))
        return fail_usage(error, "/%s needs a value, as in /%s:VALUE", name, name);
    if (type == QUALIFIER_SWITCH && !switch_parse(&setting, error))
        return false;
    if ((type == QUALIFIER_AMOUNT || type == QUALIFIER_NUMBER) &&
        !number_parse(&setting, &line->arena, error))
        return false;
    const struct setting *earlier = typed_line_setting(line, name);
    if (!earlier || type == QUALIFIER_LIST || type == QUALIFIER_PATTERN)
        vector_push(&line->settings, setting);
    else if (strcmp(earlier->text, setting.text) != 0)
        return fail_usage(error, "/%s is given twice, as '%s' and as '%s'", name, earlier->text,
                          setting.text);
    return true;
}

// The first operand, or the NULL that ends the words.
static const char *const *command_place(struct typed_line *line, const char *const *words)
{
    for (struct word word; *words; words += word.count) {
        word = word_read(line, words, NULL);
        if (word.kind == WORD_OPERAND || word.kind == WORD_END_OF_OPTIONS)
            break;
    }
    return words;
}

// Zero if the word is no command.
static struct verb verb_of(struct typed_line *line, const char *word)
{
    const struct verb *verb = verb_find(verbs, word);
    if (verb)
        return *verb;
    g_autofree char *lower = g_ascii_strdown(word, -1);
    if (!line->surroundings->is_command(lower))
        return (struct verb){0};
    const char *name = arena_text(&line->arena, lower);
    return (struct verb){name, view_find(name) ? KIND_READ : KIND_OURS, name};
}

// `command` is the place of the command's word, or NULL.
static bool words_take(struct typed_line *line, const char *const *words,
                       const char *const *command, GError **error)
{
    bool are_operands = false, wants_help = false;
    for (struct word word; *words; words += word.count) {
        word = are_operands || words == command
                   ? (struct word){WORD_OPERAND, 1}
                   : word_read(line, words, command && words < command ? NULL : &line->verb);
        if (word.kind == WORD_MISSPELT)
            return fail_misspelt(word.name, error);
        if (word.kind == WORD_QUALIFIER && !setting_add(line, word, error))
            return false;
        if (word.kind == WORD_OPTION) {
            vector_push(&line->option_names, word.name);
            for (size_t i = 0; i < word.count; i++)
                vector_push(&line->options, words[i]);
        }
        if (word.kind == WORD_OPERAND && words != command) {
            vector_push(&line->operands, *words);
            are_operands |= line->verb.kind == KIND_RUN;
        }
        are_operands |= word.kind == WORD_END_OF_OPTIONS;
        wants_help |= word.kind == WORD_HELP;
    }
    if (wants_help)
        line->verb = *verb_find(verbs, "UserCommandHelp");
    line->has_perfview_words |= wants_help || line->settings.count > 0;
    return true;
}

// Without a command, the operands are files for the viewer.
static bool files_take(struct typed_line *line, const char *const *words, GError **error)
{
    line->verb = *verb_find(verbs, "view");
    if (!words_take(line, words, NULL, error))
        return false;
    const char *first = line->operands.count > 0 ? line->operands.items[0] : NULL;
    if (line->verb.action == ACTION_HELP ||
        (first ? strpbrk(first, "./") || line->surroundings->is_file(first)
               : typed_line_text(line, "DataFile") != NULL))
        return true;
    line->verb = (struct verb){0};
    if (first && line->has_perfview_words)
        return fail_usage(error, "'%s' is not a command; \"perfglass '/?'\" lists PerfView's",
                          first);
    return !line->has_perfview_words ||
           fail_usage(error, "there is no command, such as collect; \"perfglass '/?'\" lists them");
}

bool typed_line_parse(struct typed_line *line, const char *const *words,
                      const struct surroundings *surroundings, GError **error)
{
    *line = (struct typed_line){surroundings};
    const char *const *command = command_place(line, words);
    line->verb = *command ? verb_of(line, *command) : (struct verb){0};
    if (!line->verb.word)
        return files_take(line, words, error);
    line->has_perfview_words = g_strcmp0(*command, line->verb.command) != 0;
    bool starts_as_ours = command == words && !line->has_perfview_words;
    // Such a command may take any operand.
    if (!(starts_as_ours && line->verb.kind == KIND_OURS) &&
        !words_take(line, words, command, error))
        return false;
    // Any other word may be meant for a process, and must not start a recording of everything.
    line->has_perfview_words |= line->verb.kind == KIND_COLLECT && line->operands.count > 0 &&
                                name_is_of_recording(line->operands.items[0]);
    line->is_ours = starts_as_ours && !line->has_perfview_words;
    return true;
}

const struct setting *typed_line_setting(const struct typed_line *line, const char *name)
{
    g_assert(qualifier_find(name));
    for (size_t i = 0; i < line->settings.count; i++) {
        if (strcmp(line->settings.items[i].qualifier->name, name) == 0)
            return &line->settings.items[i];
    }
    return NULL;
}

const char *typed_line_text(const struct typed_line *line, const char *name)
{
    const struct setting *setting = typed_line_setting(line, name);
    return setting && setting->is_on ? setting->text : NULL;
}

const char *const *typed_line_texts(struct typed_line *line, const char *name)
{
    const char **texts = arena_new(&line->arena, const char *, line->settings.count + 1);
    for (size_t i = 0, count = 0; i < line->settings.count; i++) {
        struct setting setting = line->settings.items[i];
        if (setting.is_on && strcmp(setting.qualifier->name, name) == 0)
            texts[count++] = setting.text;
    }
    return texts;
}

const char *const *typed_line_items(struct typed_line *line, const char *name)
{
    g_autofree char *joined = g_strjoinv(",", (char **)typed_line_texts(line, name));
    const char **items = arena_new(&line->arena, const char *, strlen(joined) + 1), **next = items;
    for (char *at = arena_text(&line->arena, joined); *at;) {
        char *item = at;
        for (bool is_quoted = false; *at && (is_quoted || *at != ','); at++)
            is_quoted ^= *at == '"';
        if (*at)
            *at++ = '\0';
        if (*g_strstrip(item))
            *next++ = item;
    }
    return items;
}

bool typed_line_has_option(const struct typed_line *line, const char *name)
{
    for (size_t i = 0; i < line->option_names.count; i++) {
        if (strcmp(line->option_names.items[i], name) == 0)
            return true;
    }
    return false;
}
