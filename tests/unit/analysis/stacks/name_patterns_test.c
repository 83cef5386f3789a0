// The patterns that are written for a row must do what they say, whatever its name holds.
#include "analysis/stacks/name_patterns.h"
#include "random_source.h"

#include "unit.h"

enum {
    ROUNDS = 60
};

static char *random_text(GRand *random, const char *start, struct arena *arena)
{
    static const char *const pieces[] = {
        "a", "a", "A",  "b",  ".", " ",   ";", "->", "=>", "$1", "\\E", "*",  "%",
        "|", "{", "(?", "[x", "^", "\\z", "@", "\n", "é",  "É",  "/a",  "::",
    };
    char *text = arena_text(arena, start);
    for (int count = g_rand_int_range(random, 1, 4); count > 0; count--)
        text = arena_printf(arena, "%s%s", text, pick(random, pieces));
    return text;
}

static name_id random_name(struct stack_table *table, GRand *random, struct arena *arena)
{
    static const char *const modules[] = {
        "m", "M", "/x/m", "/y!/m", "C:\\x\\m", "/x/mm", "/x/c++;$1.so", "[k]", NULL,
    };
    if (one_in(random, 4))
        return stack_table_plain_name(
            table, random_text(random, one_in(random, 2) ? "Args: /x/m!" : "", arena), FRAME_LABEL);
    const char *module = pick(random, modules);
    return stack_table_code_name(
        table, module, one_in(random, 8) ? NULL : random_text(random, "", arena), FRAME_NATIVE);
}

// A sample for each name, alone in its stack.
static struct stack_source *source_of_random_names(GRand *random, struct arena *arena)
{
    struct stack_source *source = stack_source_new(UNIT_COUNT);
    struct stack_table *table = &source->table;
    while (table->names.count < 25)
        random_name(table, random, arena);
    for (name_id name = 0; name < table->names.count; name++)
        vector_push(
            &source->samples,
            (struct sample){
                0, 1, stack_table_push(table, NO_ID, stack_table_frame_of_name(table, name))});
    return source;
}

static const char *shown_as(const struct name_rules *rules, name_id name)
{
    return rules->labels.items[rules->by_name[name].label].text;
}

static void check_pattern(const struct stack_source *source, struct settings settings,
                          label_id label, const char *pattern)
{
    settings.include = settings.exclude = settings.fold = pattern;
    g_auto(outcome) got = outcome_of(source, settings);
    for (name_id name = 0; name < source->table.names.count; name++) {
        const struct name_rule *rule = &got.rules->by_name[name];
        assert_int_equal(rule->is_excluded, rule->label == label);
        assert_int_equal(rule->is_folded, rule->label == label);
        assert_int_equal(rule->includes == got.rules->include_sets.full, rule->label == label);
    }
}

// No rule about a module can tell it from a label that spells its path.
static bool poses_as_code(const struct frame_name *name)
{
    return g_str_has_prefix(name->long_name, "Args:");
}

static void check_module_rule(const struct stack_source *source, const char *member,
                              const char *rule, bool is_entry)
{
    g_auto(outcome) got = outcome_of(source, (struct settings){.group = rule});
    size_t length = strcspn(member, "!");
    for (name_id id = 0; id < source->table.names.count; id++) {
        const struct frame_name *name = &source->table.names.items[id];
        g_autofree char *group =
            g_strdup_printf(is_entry ? "module %.*s <<%s>>" : "module %.*s%.0s", (int)length,
                            member, name->short_name);
        bool is_member =
            name->kind == FRAME_NATIVE && strncmp(name->short_name, member, length + 1) == 0;
        if (!poses_as_code(name))
            assert_string_equal(shown_as(got.rules, id), is_member ? group : name->short_name);
    }
}

// The same code in another folder.
static bool has_namesake_in(const struct stack_source *source, const struct name_rules *rules,
                            label_id label, const struct frame_name *name)
{
    for (name_id id = 0; id < source->table.names.count; id++) {
        if (rules->by_name[id].label == label &&
            strcmp(source->table.names.items[id].short_name, name->short_name) == 0)
            return true;
    }
    return false;
}

static void check_ungroup_rule(const struct stack_source *source, struct settings settings,
                               const struct name_rules *before, label_id label, const char *rule)
{
    g_autofree char *rules = g_strconcat(rule, ";", settings.group, NULL);
    settings.group = rules;
    g_auto(outcome) got = outcome_of(source, settings);
    for (name_id id = 0; id < source->table.names.count; id++) {
        const struct frame_name *name = &source->table.names.items[id];
        if (before->by_name[id].label == label)
            assert_string_equal(shown_as(got.rules, id), name->short_name);
        else if (!poses_as_code(name) && !has_namesake_in(source, before, label, name))
            assert_string_equal(shown_as(got.rules, id), shown_as(before, id));
    }
}

static void check_round(GRand *random)
{
    static const struct settings groupings[] = {
        {0},           {.preset = "modules"}, {.preset = "module-entries"},
        {"@!a->G; x"}, {"b=>G/H;.->m!a"},     {"/x/->X"},
    };
    struct arena arena = {0};
    g_autoptr(stack_source) source = source_of_random_names(random, &arena);
    struct settings settings = pick(random, groupings);
    g_auto(outcome) names = outcome_of(source, settings);
    g_autoptr(name_patterns) patterns = name_patterns_new(&source->table, names.rules);
    for (name_id id = 0; id < source->table.names.count; id++) {
        const struct frame_name *name = &source->table.names.items[id];
        const struct name_rule *rule = &names.rules->by_name[id];
        const struct label_patterns *made = name_patterns_of(patterns, rule->label);
        check_pattern(source, settings, rule->label, made->pattern);
        assert_true(made->ungroup_rule || !rule->is_grouped);
        if (made->ungroup_rule)
            check_ungroup_rule(source, settings, names.rules, rule->label, made->ungroup_rule);
        else
            assert_int_equal(made->group_rule != NULL, name->kind == FRAME_NATIVE);
        if (made->group_rule) {
            check_module_rule(source, name->short_name, made->group_rule, false);
            check_module_rule(source, name->short_name, made->entry_rule, true);
        }
    }
    arena_deinit(&arena);
}

static void test_patterns_do_what_they_say(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        check_round(random);
    }
}

static void test_a_module_is_ungrouped_by_one_rule(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = source_of("/x/a!f;/x/a!g;/x/ab!f 1");
    g_auto(outcome) got = outcome_of(source, (struct settings){.preset = "modules"});
    g_autoptr(name_patterns) patterns = name_patterns_new(&source->table, got.rules);
    const struct label_patterns *made =
        name_patterns_of(patterns, outcome_row(&got, "module a")->label);
    assert_string_equal(made->pattern, "@(?-i)^module a\\z");
    assert_null(strchr(made->ungroup_rule, ';'));
    assert_null(name_patterns_of(patterns, LABEL_ROOT)->pattern);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_patterns_do_what_they_say),
        cmocka_unit_test(test_a_module_is_ungrouped_by_one_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
