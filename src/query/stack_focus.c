#include "query/stack_focus.h"

#include "analysis/stacks/view.h"
#include "query/short_name.h"

enum {
    OTHERS_LISTED = 3,
    LISTED_WIDTH = 70
};

struct search {
    const struct label *labels;
    struct stack_view names; // the heaviest first
    const char *text;
    VECTOR(label_id) found;
};

static void find_names(struct search *search, bool (*fits)(const char *text, const char *name))
{
    for (size_t i = 0; i < search->names.rows.count; i++) {
        label_id label = stack_view_label(&search->names, i);
        if (fits(search->text, search->labels[label].text))
            vector_push(&search->found, label);
    }
}

static bool is_same(const char *text, const char *name)
{
    return strcmp(text, name) == 0;
}

static bool find_by_pattern(struct search *search, GError **error)
{
    g_autoptr(pattern) wanted = NULL;
    if (!pattern_new(search->text, &wanted, error))
        return false;
    for (size_t i = 0; i < search->names.rows.count; i++) {
        label_id label = stack_view_label(&search->names, i);
        bool is_match = false;
        if (!pattern_match(wanted, search->labels[label].text, &is_match, error))
            return false;
        if (is_match)
            vector_push(&search->found, label);
    }
    return true;
}

// Whether the name's method is spelled out by `text`, as "Parse" does for "App!Csv.Parse(string)".
static bool names_method(const char *text, const char *name)
{
    size_t length = strlen(text), end = strcspn(name, "(");
    return length < end && g_ascii_strncasecmp(name + end - length, text, length) == 0 &&
           strchr(".:!+", name[end - length - 1]);
}

// A command line often holds the word that was meant for a method.
static int likelihood(const char *text, const struct label *label)
{
    if (label->kind == FRAME_PROCESS || label->kind == FRAME_THREAD)
        return 0;
    return names_method(text, label->text) ? 2 : 1;
}

static label_id likeliest(const struct search *search)
{
    label_id best = search->found.items[0];
    for (size_t i = 1; i < search->found.count; i++) {
        if (likelihood(search->text, &search->labels[search->found.items[i]]) >
            likelihood(search->text, &search->labels[best]))
            best = search->found.items[i];
    }
    return best;
}

// In a form that --focus takes for this name alone.
static void append_name(GString *note, const char *name)
{
    g_autofree char *text = short_name_distinct(name, LISTED_WIDTH);
    g_string_append(note, text);
}

static void note_others(const struct search *search, label_id taken, struct result *result)
{
    g_autoptr(GString) note = g_string_new(NULL);
    g_string_printf(note, "%zu names match '%s'. Showing ", search->found.count, search->text);
    append_name(note, search->labels[taken].text);
    g_string_append(note, ". Others: ");
    size_t listed = 0;
    for (size_t i = 0; i < search->found.count && listed < OTHERS_LISTED; i++) {
        if (search->found.items[i] == taken)
            continue;
        g_string_append(note, listed++ > 0 ? "; " : "");
        append_name(note, search->labels[search->found.items[i]].text);
    }
    if (listed + 1 < search->found.count)
        g_string_append_printf(note, "; and %zu more", search->found.count - listed - 1);
    result_add_note(result, g_string_append_c(note, '.')->str);
}

// The usual case, which needs no ranking of the names.
static bool is_name_with_cost(const struct stack_profile *profile, const char *text,
                              label_id *label)
{
    *label = name_rules_label(profile->rules, text);
    if (*label == NO_ID)
        return false;
    g_autofree bool *labels = g_new0(bool, profile->rules->labels.count);
    labels[*label] = true;
    return stack_profile_metric_through(profile, labels) != 0;
}

bool stack_focus_find(const struct stack_profile *profile, const char *text, struct result *result,
                      label_id *focus, GError **error)
{
    if (is_name_with_cost(profile, text, focus))
        return true;
    struct search search = {.labels = profile->rules->labels.items, .text = text};
    g_autoptr(draft) by_name = draft_new(profile, (struct draft_plan){VIEW_BY_NAME});
    if (!stack_view_init(&search.names, by_name, &(struct stack_view_options){ORDER_INCLUSIVE},
                         error))
        return false;
    find_names(&search, is_same);
    if (search.found.count == 0 && is_same(text, search.labels[LABEL_ROOT].text))
        vector_push(&search.found, LABEL_ROOT);
    if (search.found.count == 0)
        find_names(&search, short_name_stands_for);

    bool is_found = search.found.count > 0 || find_by_pattern(&search, error);
    *focus = search.found.count > 0 ? likeliest(&search) : NO_ID;
    if (is_found && result && search.found.count > 1)
        note_others(&search, *focus, result);
    stack_view_deinit(&search.names);
    vector_deinit(&search.found);
    return is_found;
}
