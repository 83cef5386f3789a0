#include "analysis/stacks/name_patterns.h"

#define EXACT "@(?-i)"
#define ANY_FOLDER "(?:^|[/\\\\])"

enum {
    LONGEST_PATTERN = 20000 // PCRE2 may not compile a longer one
};

struct name_patterns {
    const struct frame_name *names;
    size_t name_count;
    const struct name_rules *rules;

    name_id *first_name, *next_name;  // by label and by name: the names that have a label
    GHashTable *other_tails;          // what follows a slash that ends no folder
    name_id *by_short_name;           // all names in that order, once it is needed
    struct label_patterns **by_label; // NULL until it is asked for
    struct arena arena;
};

static const char *label_text(const struct name_patterns *patterns, name_id name)
{
    return patterns->rules->labels.items[patterns->rules->by_name[name].label].text;
}

// What --include, --exclude and --fold see of a name.
static const char *tested_text(const struct name_patterns *patterns, name_id name)
{
    const struct frame_name *frame = &patterns->names[name];
    return patterns->rules->by_name[name].is_grouped || g_str_has_suffix(frame->long_name, "!?")
               ? label_text(patterns, name)
               : frame->long_name;
}

static const char *after_last_slash(const char *text)
{
    for (const char *slash; (slash = strpbrk(text, "/\\"));)
        text = slash + 1;
    return text;
}

struct name_patterns *name_patterns_new(const struct stack_table *table,
                                        const struct name_rules *rules)
{
    struct name_patterns *made = g_new(struct name_patterns, 1);
    *made = (struct name_patterns){table->names.items, table->names.count, rules};
    made->first_name = arena_new(&made->arena, name_id, rules->labels.count);
    made->next_name = arena_new(&made->arena, name_id, made->name_count);
    made->by_label = arena_new(&made->arena, struct label_patterns *, rules->labels.count);
    made->other_tails = g_hash_table_new(g_str_hash, g_str_equal);
    for (label_id label = 0; label < rules->labels.count; label++) {
        const char *text = rules->labels.items[label].text, *tail = after_last_slash(text);
        made->first_name[label] = NO_ID;
        if (tail != text)
            g_hash_table_add(made->other_tails, (char *)tail);
    }
    for (name_id name = (name_id)made->name_count; name-- > 0;) {
        made->next_name[name] = made->first_name[rules->by_name[name].label];
        made->first_name[rules->by_name[name].label] = name;
    }
    return made;
}

void name_patterns_free(struct name_patterns *patterns)
{
    if (!patterns)
        return;
    g_hash_table_unref(patterns->other_tails);
    arena_deinit(&patterns->arena);
    g_free(patterns);
}

// A list is split at ";" and a rule at its arrow before any regular expression is read.
static void append_literal(GString *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        bool ends_arrow = text[i] == '>' && i > 0 && strchr("-=", text[i - 1]);
        if (text[i] == ';' || g_ascii_iscntrl(text[i]))
            g_string_append_printf(out, "\\x%02x", text[i]);
        else if (ends_arrow || strchr("\\^$.|?*+()[{", text[i]))
            g_string_append_c(g_string_append_c(out, '\\'), text[i]);
        else
            g_string_append_c(out, text[i]);
    }
}

static void append_whole(GString *out, const char *start, const char *text)
{
    append_literal(g_string_append(out, start), text, strlen(text));
    g_string_append(out, "\\z");
}

// Folders are spelled out only where another name would match without them.
static const char *write_pattern(struct name_patterns *patterns, label_id label)
{
    const char *text = patterns->rules->labels.items[label].text;
    bool is_ambiguous =
        after_last_slash(text) != text || g_hash_table_contains(patterns->other_tails, text);
    bool has_bare_name = false, has_folder = false;
    g_autoptr(GString) out = g_string_new(EXACT);
    for (name_id name = patterns->first_name[label]; name != NO_ID;
         name = patterns->next_name[name]) {
        const char *tested = tested_text(patterns, name);
        bool is_bare = strcmp(tested, text) == 0;
        if (is_ambiguous && !is_bare)
            append_whole(out, has_folder ? "|^" : "^", tested);
        has_bare_name |= is_bare;
        has_folder |= !is_bare;
    }
    if (!is_ambiguous || !has_folder)
        append_whole(out, has_folder ? ANY_FOLDER : "^", text);
    else if (has_bare_name)
        append_whole(out, "|^", text);
    return out->len < LONGEST_PATTERN ? arena_text(&patterns->arena, out->str) : NULL;
}

// With its "!", or 0 if the name is not of code.
static size_t module_length(const struct name_patterns *patterns, name_id name)
{
    const char *text = patterns->names[name].short_name, *bang = strchr(text, '!');
    return patterns->rules->by_name[name].is_code && bang ? (size_t)(bang + 1 - text) : 0;
}

static void write_module_rules(struct name_patterns *patterns, name_id first,
                               struct label_patterns *made)
{
    const char *module = patterns->names[first].short_name;
    size_t length = module_length(patterns, first);
    for (name_id name = first; name != NO_ID; name = patterns->next_name[name]) {
        if (length == 0 || strncmp(patterns->names[name].short_name, module, length) != 0)
            return;
    }
    g_autoptr(GString) out = g_string_new(EXACT ANY_FOLDER "(");
    append_literal(out, module, length - 1);
    made->group_rule = arena_printf(&patterns->arena, "%s)!->module $1", out->str);
    made->entry_rule = arena_printf(&patterns->arena, "%s)!=>module $1", out->str);
}

static int compare_short_names(const void *left, const void *right, void *state)
{
    const struct frame_name *names = state;
    return strcmp(names[*(const name_id *)left].short_name,
                  names[*(const name_id *)right].short_name);
}

static const name_id *sorted_names(struct name_patterns *patterns)
{
    if (!patterns->by_short_name) {
        patterns->by_short_name = arena_new(&patterns->arena, name_id, patterns->name_count);
        for (name_id name = 0; name < patterns->name_count; name++)
            patterns->by_short_name[name] = name;
        qsort_r(patterns->by_short_name, patterns->name_count, sizeof(name_id), compare_short_names,
                (void *)patterns->names);
    }
    return patterns->by_short_name;
}

static size_t shared_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

// Exempts from grouping the names that start like this one: up to the end of a word, and further
// than `shared` bytes. Gives the length of that start, with the NUL if it is the whole name.
static size_t append_exception(const struct name_patterns *patterns, GString *out, name_id name,
                               size_t shared)
{
    const char *text = patterns->names[name].short_name;
    size_t module = module_length(patterns, name);
    size_t length = MAX(shared + 1, module) - 1;
    length += strcspn(text + length, "!.:( ");
    g_string_append(out, out->len > 0 ? ";" EXACT : EXACT);
    g_string_append(out, module > 0 ? ANY_FOLDER : "^");
    append_literal(out, text, length + (text[length] != '\0'));
    g_string_append(out, text[length] ? "->" : "\\z->");
    return length + 1;
}

// Covers each run of the group's names with starts that its two neighbours do not have.
static void append_exceptions(struct name_patterns *patterns, GString *out, label_id label)
{
    const name_id *order = sorted_names(patterns);
    const struct frame_name *names = patterns->names;
    for (size_t start = 0, end; start < patterns->name_count; start = end + 1) {
        for (end = start;
             end < patterns->name_count && patterns->rules->by_name[order[end]].label == label;)
            end++;
        const char *before = start > 0 ? names[order[start - 1]].short_name : "";
        const char *after = end < patterns->name_count ? names[order[end]].short_name : "";
        const char *covered = NULL;
        for (size_t i = start, length = 0; i < end; i++) {
            const char *text = names[order[i]].short_name;
            if (covered && strncmp(text, covered, length) == 0)
                continue;
            size_t shared = MAX(shared_length(text, before), shared_length(text, after));
            length = append_exception(patterns, out, order[i], shared);
            covered = text;
        }
    }
}

static const char *write_ungroup_rule(struct name_patterns *patterns, label_id label)
{
    name_id first = patterns->first_name[label];
    bool is_group = false;
    for (name_id name = first; name != NO_ID; name = patterns->next_name[name])
        is_group |= patterns->rules->by_name[name].is_grouped;
    if (!is_group)
        return NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    if (patterns->next_name[first] == NO_ID)
        append_exception(patterns, out, first, strlen(patterns->names[first].short_name));
    else
        append_exceptions(patterns, out, label);
    return arena_text(&patterns->arena, out->str);
}

const struct label_patterns *name_patterns_of(struct name_patterns *patterns, label_id label)
{
    struct label_patterns *made = patterns->by_label[label];
    if (made)
        return made;
    made = patterns->by_label[label] = arena_new(&patterns->arena, struct label_patterns, 1);
    if (patterns->first_name[label] != NO_ID) {
        made->pattern = write_pattern(patterns, label);
        made->ungroup_rule = write_ungroup_rule(patterns, label);
        write_module_rules(patterns, patterns->first_name[label], made);
    }
    return made;
}
