#include "analysis/stacks/name_rules.h"

struct rule_maker {
    struct name_rules *rules;
    const struct stack_filter *filter;
    GString *group, *scratch;
    bool *is_included; // by include pattern
};

static label_id add_label(struct name_rules *rules, const char *text, enum frame_kind kind)
{
    label_id label = intern_text(&rules->label_texts, text);
    if (label == rules->labels.count)
        vector_push(&rules->labels,
                    (struct label){interned_text(&rules->label_texts, label), kind});
    return label;
}

static bool is_code(const struct frame_name *name)
{
    return name->is_unnamed || name->kind == FRAME_MANAGED || name->kind == FRAME_NATIVE ||
           name->kind == FRAME_KERNEL;
}

static bool is_in_scope(const struct frame_name *name, enum rule_scope scope)
{
    if (scope == SCOPE_ROOTS)
        return name->kind == FRAME_PROCESS || name->kind == FRAME_THREAD;
    return scope == SCOPE_ALL || is_code(name);
}

// Leaves the name's group in `maker->group`, which is empty if it has none.
static bool find_group(struct rule_maker *maker, const struct frame_name *name, bool *is_entry,
                       GError **error)
{
    g_string_truncate(maker->group, 0);
    for (size_t i = 0; i < maker->filter->groups.count; i++) {
        const struct group_rule *rule = &maker->filter->groups.items[i];
        const char *seen = maker->group->len > 0 ? maker->group->str : name->long_name;
        bool is_match = false;
        if (is_in_scope(name, rule->scope) && !pattern_match(rule->pattern, seen, &is_match, error))
            return false;
        if (!is_match)
            continue;
        pattern_expand(rule->pattern, seen, rule->template, g_string_truncate(maker->scratch, 0));
        g_string_assign(maker->group, maker->scratch->str);
        *is_entry = rule->is_entry && maker->group->len > 0;
        if (rule->is_entry || maker->group->len == 0)
            break;
    }
    return true;
}

static bool match_any(const pattern_list *patterns, const char *text, bool *is_match,
                      GError **error)
{
    for (size_t i = 0; i < patterns->count && !*is_match; i++) {
        if (!pattern_match(patterns->items[i], text, is_match, error))
            return false;
    }
    return true;
}

static bool match_lists(struct rule_maker *maker, const char *text, struct name_rule *rule,
                        GError **error)
{
    const struct stack_filter *filter = maker->filter;
    for (size_t i = 0; i < filter->includes.count; i++) {
        if (!pattern_match(filter->includes.items[i], text, &maker->is_included[i], error))
            return false;
    }
    if (filter->includes.count > 0)
        rule->includes = include_set_of(&maker->rules->include_sets, maker->is_included);
    return match_any(&filter->excludes, text, &rule->is_excluded, error) &&
           match_any(&filter->folds, text, &rule->is_folded, error);
}

static bool make_rule(struct rule_maker *maker, const struct frame_name *name,
                      struct name_rule *rule, GError **error)
{
    struct name_rules *rules = maker->rules;
    GString *group = maker->group;
    bool is_entry = false;
    if (!find_group(maker, name, &is_entry, error))
        return false;
    *rule = (struct name_rule){
        .is_broken = name->kind == FRAME_BROKEN,
        .is_code = is_code(name),
        .is_unnamed = name->is_unnamed,
    };
    if (group->len == 0 && g_str_has_suffix(name->long_name, "!?"))
        g_string_assign(group, name->short_name);
    if (group->len == 0) {
        // An async method resumes itself from many places.
        rule->label = add_label(rules, name->short_name, name->kind);
        rule->group = strstr(name->short_name, ".MoveNext()") ? rule->label : NO_ID;
        return match_lists(maker, name->long_name, rule, error);
    }
    enum frame_kind kind = rule->is_broken ? FRAME_LABEL : name->kind;
    rule->label = rule->group = add_label(rules, group->str, kind);
    if (is_entry) {
        g_string_append(g_string_append(g_string_append(group, " <<"), name->short_name), ">>");
        rule->label = add_label(rules, group->str, kind);
    }
    return match_lists(maker, group->str, rule, error);
}

bool name_rules_init(struct name_rules *rules, const struct stack_table *table,
                     const struct stack_filter *filter, GError **error)
{
    *rules = (struct name_rules){.by_name = g_new(struct name_rule, table->names.count)};
    include_sets_init(&rules->include_sets, filter->includes.count);
    id_map_reserve(&rules->label_texts.by_hash, table->names.count);

    // No name is interned under this key, since none holds a NUL.
    intern_bytes(&rules->label_texts, (struct bytes){(const uint8_t *)"", 1});
    vector_push(&rules->labels, (struct label){"ROOT", FRAME_LABEL});

    g_autoptr(GString) group = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autofree bool *is_included = g_new0(bool, filter->includes.count);
    struct rule_maker maker = {rules, filter, group, scratch, is_included};
    for (name_id name = 0; name < table->names.count; name++) {
        if (!make_rule(&maker, &table->names.items[name], &rules->by_name[name], error))
            return false;
    }
    return true;
}

void name_rules_deinit(struct name_rules *rules)
{
    g_free(rules->by_name);
    vector_deinit(&rules->labels);
    include_sets_deinit(&rules->include_sets);
    intern_table_deinit(&rules->label_texts);
}
