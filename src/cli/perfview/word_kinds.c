#include "cli/perfview/word_kinds.h"

#include "cli/recording_options.h"

static bool lists_flag(const struct parameter *table, const char *name)
{
    for (; table->name; table++) {
        bool is_named = name[1] == '-' ? strcmp(table->name, name + 2) == 0
                                       : table->letter == name[1] && name[2] == '\0';
        if (is_named && table->type == PARAMETER_FLAG)
            return true;
    }
    return false;
}

static bool takes_value(const char *name, const struct verb *verb)
{
    static const char *const flags[] = {
        "--help", "-h", "--version", "--no-open", "--all", "--snapshot-at-stop", NULL,
    };
    if (name[1] != '-' && name[2] != '\0')
        return false;
    if (verb && verb->kind == KIND_READ)
        return !lists_flag(view_find(verb->command)->parameters, name) &&
               strcmp(name, "--help") != 0 && strcmp(name, "-h") != 0;
    for (const struct view *const *view = views; !verb && *view; view++) {
        if (lists_flag((*view)->parameters, name))
            return false;
    }
    return !g_strv_contains(flags, name) && !lists_flag(recording_parameters, name) &&
           !lists_flag(trigger_parameters, name);
}

static struct word option_read(struct arena *arena, const char *const *words,
                               const struct verb *verb)
{
    char *name = arena_text(arena, *words), *equals = strchr(name + 2, '=');
    if (equals)
        *equals = '\0';
    return (struct word){WORD_OPTION, !equals && words[1] && takes_value(name, verb) ? 2 : 1, name};
}

// Quotes are left over where no shell has read the line, as in a container's list of arguments.
static char *unquoted(struct arena *arena, const char *text)
{
    bool is_quoted = *text == '"' && text[1] && strchr(text + 1, '"') == strchr(text, '\0') - 1;
    char *copy = arena_text(arena, text + is_quoted);
    if (is_quoted)
        copy[strlen(copy) - 1] = '\0';
    return copy;
}

// Web pages turn a hyphen into a dash, and PerfView takes those too.
static size_t lead_length(const char *word)
{
    gunichar lead = g_utf8_get_char_validated(word, -1);
    return lead == '/' || lead == '-' ? 1 : lead >= 0x2013 && lead <= 0x2015 ? 3 : 0;
}

// The name is NULL unless the word has the form /Name, /Name:value or /Name=value.
static struct word qualifier_split(struct arena *arena, const char *typed)
{
    char *word = unquoted(arena, typed), *name = word + lead_length(word);
    char *end = name + strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
    if (name == word || end - name < 2 || (*end != '\0' && *end != ':' && *end != '='))
        return (struct word){0};
    const char *value = *end ? unquoted(arena, end + 1) : NULL;
    *end = '\0';
    const struct qualifier *qualifier = qualifier_find(name);
    return (struct word){qualifier ? WORD_QUALIFIER : WORD_MISSPELT, 1, name, value, qualifier};
}

// Where an operand may well be a path that is not there, or any text, only what looks like
// PerfView's spelling counts as a wrong qualifier.
static bool is_misspelt(struct word word, const struct verb *verb)
{
    bool has_capital = strpbrk(word.name, G_CSET_A_2_Z) != NULL;
    if (verb && verb->kind == KIND_MARK)
        return has_capital && word.value;
    return !verb || !(verb->kind & (KIND_RUN | KIND_READ | KIND_VIEW | KIND_USER)) || has_capital ||
           word.value;
}

static bool is_value(struct typed_line *line, const char *word)
{
    return word && !g_str_has_prefix(word, "--") &&
           (!qualifier_split(&line->arena, word).qualifier || line->surroundings->is_file(word));
}

struct word word_read(struct typed_line *line, const char *const *words, const struct verb *verb)
{
    if (strcmp(*words, "--") == 0)
        return (struct word){WORD_END_OF_OPTIONS, 1};
    if (strcmp(*words, "/?") == 0 || strcmp(*words, "-?") == 0)
        return (struct word){WORD_HELP, 1};
    struct word word = qualifier_split(&line->arena, *words);
    // No file comes before a command, so there a qualifier's name is always the qualifier.
    bool is_path = word.name && **words != '-' && (verb || !word.qualifier) &&
                   line->surroundings->is_file(*words);
    if (word.name && !is_path && (word.qualifier || is_misspelt(word, verb))) {
        if (word.qualifier && word.qualifier->type != QUALIFIER_SWITCH && !word.value &&
            is_value(line, words[1])) {
            word.value = unquoted(&line->arena, words[1]);
            word.count = 2;
        }
        return word;
    }
    if (**words == '-' && (*words)[1] != '\0')
        return option_read(&line->arena, words, verb);
    return (struct word){WORD_OPERAND, 1};
}
