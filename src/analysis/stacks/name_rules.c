#include "analysis/stacks/name_rules.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct rule_maker {
    struct name_rules *rules;
    const struct stack_filter *filter;
    GString *group, *scratch;
    bool *is_included; // by include pattern
};

// WKS and SVR are the namespaces of the workstation and the server collector.
static bool is_gc(const struct frame_name *name)
{
    static const char *const collectors[] = {"WKS::", "SVR::", NULL};
    const char *text = name->short_name;
    if (name->kind == FRAME_LABEL)
        return g_str_has_prefix(text, "GC") && strchr(" _", text[2]);
    return name->kind == FRAME_NATIVE &&
           (frame_name_is_in(name, collectors) || g_str_has_prefix(text, "libclrgc") ||
            g_str_has_prefix(text, "clrgc"));
}

static label_id add_label(struct name_rules *rules, const char *text, enum frame_kind kind,
                          const struct frame_name *name)
{
    label_id id = intern_text(&rules->label_texts, text);
    struct bytes kept = rules->label_texts.values.items[id];
    if (id == rules->labels.count)
        vector_push(&rules->labels,
                    (struct label){(const char *)kept.data, XXH3_64bits(kept.data, kept.size), kind,
                                   .is_gc = true});
    struct label *label = &rules->labels.items[id];
    label->is_mixed |= label->kind != kind;
    label->is_gc &= is_gc(name);
    return id;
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
    return pattern_list_match(&filter->excludes, text, &rule->is_excluded, error) &&
           pattern_list_match(&filter->folds, text, &rule->is_folded, error);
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
        .is_grouped = group->len > 0,
        .is_broken = name->kind == FRAME_BROKEN,
        .is_code = is_code(name),
        .is_unnamed = name->is_unnamed,
    };
    if (group->len == 0 && g_str_has_suffix(name->long_name, "!?"))
        g_string_assign(group, name->short_name);
    if (group->len == 0) {
        // An async method resumes itself from many places.
        rule->label = add_label(rules, name->short_name, name->kind, name);
        rule->group = strstr(name->short_name, ".MoveNext()") ? rule->label : NO_ID;
        return match_lists(maker, name->long_name, rule, error);
    }
    enum frame_kind kind = rule->is_broken ? FRAME_LABEL : name->kind;
    rule->label = rule->group = add_label(rules, group->str, kind, name);
    if (is_entry) {
        g_string_append(g_string_append(g_string_append(group, " <<"), name->short_name), ">>");
        rule->label = add_label(rules, group->str, kind, name);
    }
    return match_lists(maker, group->str, rule, error);
}

bool name_rules_new(const struct stack_table *table, const struct stack_filter *filter,
                    struct watch *watch, struct name_rules **result, GError **error)
{
    g_autoptr(name_rules) rules = g_new0(struct name_rules, 1);
    rules->by_name = g_new(struct name_rule, table->names.count);
    include_sets_init(&rules->include_sets, filter->includes.count);
    id_map_reserve(&rules->label_texts.by_hash, table->names.count);

    // No name is interned under this key, since none holds a NUL.
    intern_bytes(&rules->label_texts, (struct bytes){(const uint8_t *)"", 1});
    vector_push(&rules->labels, (struct label){"ROOT", .kind = FRAME_LABEL});

    g_autoptr(GString) group = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autofree bool *is_included = g_new0(bool, filter->includes.count);
    struct rule_maker maker = {rules, filter, group, scratch, is_included};
    for (name_id name = 0; name < table->names.count; name++) {
        if (!watch_check(watch, error) ||
            !make_rule(&maker, &table->names.items[name], &rules->by_name[name], error))
            return false;
    }
    *result = g_steal_pointer(&rules);
    return true;
}

void name_rules_free(struct name_rules *rules)
{
    if (!rules)
        return;
    g_free(rules->by_name);
    vector_deinit(&rules->labels);
    include_sets_deinit(&rules->include_sets);
    intern_table_deinit(&rules->label_texts);
    g_free(rules);
}

size_t name_rules_size(const struct name_rules *rules)
{
    size_t size_bytes = rules->labels.count * (sizeof(struct label) + sizeof(struct name_rule));
    for (size_t i = 0; i < rules->label_texts.values.count; i++)
        size_bytes += rules->label_texts.values.items[i].size;
    return size_bytes;
}

label_id name_rules_label(const struct name_rules *rules, const char *text)
{
    for (label_id label = (label_id)rules->labels.count; label-- > 0;) {
        if (strcmp(rules->labels.items[label].text, text) == 0)
            return label;
    }
    return NO_ID;
}

bool name_rules_search(const struct name_rules *rules, const char *list, struct watch *watch,
                       bool *is_found, GError **error)
{
    pattern_list patterns = {0};
    bool is_done = pattern_list_add(&patterns, list, error);
    for (label_id label = LABEL_ROOT + 1; is_done && label < rules->labels.count; label++)
        is_done =
            watch_check(watch, error) &&
            pattern_list_match(&patterns, rules->labels.items[label].text, &is_found[label], error);
    pattern_list_deinit(&patterns);
    return is_done;
}
