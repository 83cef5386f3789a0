#include "analysis/stacks/filter.h"

struct stack_filter *stack_filter_new(void)
{
    return g_new0(struct stack_filter, 1);
}

void pattern_list_deinit(pattern_list *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        pattern_free(patterns->items[i]);
    vector_deinit(patterns);
}

void stack_filter_free(struct stack_filter *filter)
{
    if (!filter)
        return;
    for (size_t i = 0; i < filter->groups.count; i++) {
        pattern_free(filter->groups.items[i].pattern);
        g_free(filter->groups.items[i].template);
    }
    vector_deinit(&filter->groups);
    pattern_list_deinit(&filter->folds);
    pattern_list_deinit(&filter->includes);
    pattern_list_deinit(&filter->excludes);
    g_free(filter);
}

bool pattern_list_add(pattern_list *patterns, const char *list, GError **error)
{
    g_auto(GStrv) entries = g_strsplit(list, ";", 0);
    for (char **entry = entries; *entry; entry++) {
        struct pattern *made = NULL;
        if (*g_strstrip(*entry) == '\0')
            continue;
        if (!pattern_new(*entry, &made, error))
            return false;
        vector_push(patterns, made);
    }
    return true;
}

bool pattern_list_match(const pattern_list *patterns, const char *text, bool *is_match,
                        GError **error)
{
    for (size_t i = 0; i < patterns->count && !*is_match; i++) {
        if (!pattern_match(patterns->items[i], text, is_match, error))
            return false;
    }
    return true;
}

// Brackets that a pattern goes on from, as in "[vdso]!->OS", name a module and are no comment.
static const char *skip_comment(const char *list)
{
    while (g_ascii_isspace(*list))
        list++;
    const char *end = list[0] == '[' ? strchr(list, ']') : NULL;
    return end && (end[1] == '\0' || !strchr("!|-=", end[1])) ? end + 1 : list;
}

static bool add_group(struct stack_filter *filter, char *entry, enum rule_scope scope,
                      GError **error)
{
    char *arrow = strstr(entry, "=>");
    struct group_rule rule = {.is_entry = arrow != NULL, .scope = scope};
    if (!arrow)
        arrow = strstr(entry, "->");
    if (arrow)
        *arrow = '\0';
    if (!pattern_new(entry, &rule.pattern, error))
        return false;
    rule.template = g_strdup(arrow ? g_strstrip(arrow + 2) : "$&");
    vector_push(&filter->groups, rule);
    return true;
}

bool stack_filter_add_groups(struct stack_filter *filter, const char *list, enum rule_scope scope,
                             GError **error)
{
    if (!g_utf8_validate(list, -1, NULL))
        return fail_usage(error, "bad pattern '%s': it is not UTF-8", list);
    g_auto(GStrv) entries = g_strsplit(skip_comment(list), ";", 0);
    for (char **entry = entries; *entry; entry++) {
        if (*g_strstrip(*entry) != '\0' && !add_group(filter, *entry, scope, error))
            return false;
    }
    return true;
}
