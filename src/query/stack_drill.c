#include "query/stack_drill.h"

#include "analysis/stacks/drill.h"
#include "query/stack_focus.h"
#include "query/stack_options.h"

// Its text lives in the arena of `earlier`.
typedef struct drill_spec {
    struct query *earlier;
    const char *name, *node;
    unsigned roles;
    bool is_own;
} drill_spec;

static void drill_spec_deinit(struct drill_spec *spec)
{
    query_free(spec->earlier);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(drill_spec, drill_spec_deinit)

static bool set_role(struct drill_spec *spec, const char *text, GError **error)
{
    for (enum row_role role = ROLE_CALLER; role <= ROLE_CALLEE; role++) {
        if (strcmp(text, row_role_name(role)) == 0) {
            spec->roles = 1U << role;
            return true;
        }
    }
    return fail_usage(error, "role takes caller, focus or callee, not '%s'", text);
}

static bool set_field(struct drill_spec *spec, const char *key, const char *text, GError **error)
{
    static const char *const others[] = {"fold-percent", "view", "focus", NULL};
    if (g_strv_contains(stack_pattern_options, key) || g_strv_contains(others, key))
        return query_set(spec->earlier, key, text, error);
    if (strcmp(key, "role") == 0)
        return set_role(spec, text, error);
    if (strcmp(key, "name") == 0)
        spec->name = arena_text(&spec->earlier->arena, text);
    else if (strcmp(key, "node") == 0)
        spec->node = arena_text(&spec->earlier->arena, text);
    else if (strcmp(key, "own") == 0 && (strcmp(text, "0") == 0 || strcmp(text, "1") == 0))
        spec->is_own = *text == '1';
    else
        return fail_usage(error, "it cannot have %s=%s", key, text);
    return true;
}

static bool check_row(const struct drill_spec *spec, GError **error)
{
    enum stack_view_kind kind = query_stack_view(spec->earlier);
    if (stack_view_is_tree(kind) ? !spec->node || spec->name : !spec->name || spec->node)
        return fail_usage(error, "a row of view=%s is given by %s alone", stack_view_name(kind),
                          stack_view_is_tree(kind) ? "node=ID" : "name=NAME");
    return query_check_stack_options(spec->earlier, error);
}

static bool read_fields(struct drill_spec *spec, const char *text, GError **error)
{
    GUriParamsIter fields;
    g_uri_params_iter_init(&fields, text, -1, "&", G_URI_PARAMS_WWW_FORM);
    for (;;) {
        g_autoptr(GError) cause = NULL;
        g_autofree char *key = NULL;
        g_autofree char *value = NULL;
        if (!g_uri_params_iter_next(&fields, &key, &value, &cause))
            return cause ? fail_usage(error, "it is not like 'KEY=VALUE&KEY=VALUE'") : true;
        if (!set_field(spec, key, value, error))
            return false;
    }
}

// Call drill_spec_deinit even after a failure.
static bool drill_spec_init(struct drill_spec *spec, const struct query *query, const char *text,
                            GError **error)
{
    *spec = (struct drill_spec){query_new(query->view), .roles = ~0U};
    if (read_fields(spec, text, error) && check_row(spec, error))
        return true;
    g_prefix_error(error, "bad --drill '%s': ", text);
    return false;
}

static bool is_drill(const struct argument *argument)
{
    return strcmp(argument->parameter->name, "drill") == 0;
}

bool query_check_drills(const struct query *query, GError **error)
{
    for (size_t i = 0; i < query->arguments.count; i++) {
        const struct argument *argument = &query->arguments.items[i];
        g_auto(drill_spec) spec = {0};
        if (is_drill(argument) && !drill_spec_init(&spec, query, argument->text, error))
            return false;
    }
    return true;
}

struct drilled {
    const char *name; // NULL if there is no such row
    bool sites[];
};

// A focus that is a name is that name, even where the present selection has none of its samples.
static bool find_focus(const struct stack_profile *profile, const char *text, label_id *focus,
                       GError **error)
{
    *focus = text ? name_rules_label(profile->rules, text) : LABEL_ROOT;
    return *focus != NO_ID || stack_focus_find(profile, text, NULL, focus, error);
}

static bool mark_sites(const struct stack_supply *supply, const struct drill_spec *spec,
                       struct drilled *drilled, GError **error)
{
    const struct stack_profile *profile = stack_supply_profile(supply, spec->earlier, error);
    struct draft_plan plan = {query_stack_view(spec->earlier), .keeps_charges = spec->is_own};
    if (!profile || !find_focus(profile, query_text(spec->earlier, "focus"), &plan.focus, error))
        return false;
    if (plan.focus == NO_ID)
        return true;
    struct drill_target target = {node_id_parse(spec->node ?: ""),
                                  spec->name ? name_rules_label(profile->rules, spec->name) : NO_ID,
                                  spec->roles, spec->is_own};
    g_autoptr(draft) own = NULL;
    struct draft *draft = stack_supply_draft(supply, spec->earlier, profile, plan, &own, error);
    label_id label = NO_ID;
    if (!draft ||
        !drill_mark_sites(draft, &target, supply->trace->watch, drilled->sites, &label, error))
        return false;
    drilled->name = label == NO_ID ? NULL : profile->rules->labels.items[label].text;
    return true;
}

static void *make_drilled(const struct stack_supply *supply, const void *spec, size_t *size_bytes,
                          GError **error)
{
    *size_bytes = sizeof(struct drilled) + supply->index->totals.count;
    g_autofree struct drilled *drilled = g_malloc0(*size_bytes);
    return mark_sites(supply, spec, drilled, error) ? g_steal_pointer(&drilled) : NULL;
}

static bool drill_once(struct stack_supply *supply, const char *text, GError **error)
{
    static const struct supply_step step = {"drill", make_drilled, g_free};
    g_auto(drill_spec) spec = {0};
    g_autofree char *key = g_strdup_printf("%sdrill %zu %s ", supply->key, strlen(text), text);
    const struct drilled *drilled = NULL;
    if (!drill_spec_init(&spec, supply->query, text, error) ||
        !(drilled = stack_supply_recall(supply, &step, key, &spec, error)))
        return false;
    supply->sites = drilled->sites;
    g_free(supply->key);
    supply->key = g_steal_pointer(&key);

    const char *name = drilled->name ?: spec.name ?: spec.node;
    struct arena *arena = &supply->result->arena;
    if (!drilled->name)
        result_add_note(
            supply->result,
            arena_printf(arena, "The selected samples have no row %s to drill into.", name));
    supply->drilled_names =
        arena_printf(arena, "%s%s%s%s", supply->drilled_names ?: "",
                     supply->drilled_names ? " > " : "", name, spec.is_own ? " (exclusive)" : "");
    return true;
}

bool stack_supply_drill(struct stack_supply *supply, GError **error)
{
    for (size_t i = 0; i < supply->query->arguments.count; i++) {
        const struct argument *argument = &supply->query->arguments.items[i];
        if (is_drill(argument) && !drill_once(supply, argument->text, error))
            return false;
    }
    return true;
}
