// Holds outlines, zoom, Find and Drill Into to what follows plainly from the whole view, which
// property_test.c checks. Sources and filters are random.
#include "analysis/stacks/drill.h"
#include "random_source.h"

#include "unit.h"

enum {
    ROUNDS = 400
};

struct round {
    GRand *random;
    const struct stack_source *source;
    struct settings settings;
    struct outcome whole;
};

static uint32_t any_row(const struct round *round)
{
    return (uint32_t)g_rand_int_range(round->random, 0, (int)round->whole.row_count);
}

static bool is_at_or_below(const struct outcome *whole, uint32_t row, uint32_t above)
{
    while (row != NO_ID && row != above)
        row = whole->rows[row].parent;
    return row == above;
}

static size_t child_count(const struct outcome *whole, uint32_t row)
{
    size_t count = 0;
    for (size_t i = 0; i < whole->row_count; i++)
        count += whole->rows[i].parent == row;
    return count;
}

static void assert_shows(const struct round *round, struct settings settings, const bool *is_shown)
{
    const struct outcome *whole = &round->whole;
    settings.is_copied = g_rand_boolean(round->random);
    g_auto(outcome) got = outcome_of(round->source, settings);
    size_t at = 0;
    for (uint32_t i = 0; i < whole->row_count; i++) {
        if (!is_shown[i])
            continue;
        assert_true(at < got.row_count);
        assert_int_equal(got.rows[at].node, whole->rows[i].node);
        assert_near(got.rows[at].inclusive.amount.metric, whole->rows[i].inclusive.amount.metric);
        assert_near(got.rows[at].exclusive.metric, whole->rows[i].exclusive.metric);
        assert_string_equal(got.whens[at], whole->whens[i]);
        if (settings.open)
            assert_int_equal(got.rows[at].hidden_children + child_count(&got, at),
                             child_count(whole, i));
        at++;
    }
    assert_int_equal(at, got.row_count);
}

static void check_zoom(const struct round *round)
{
    const struct outcome *whole = &round->whole;
    uint32_t zoom = any_row(round);
    struct settings settings = round->settings;
    settings.view.zoom = &whole->rows[zoom].node;
    settings.view.min_percent = g_rand_int_range(round->random, 0, 3) * 25;
    double least =
        fabs(whole->rows[zoom].inclusive.amount.metric) * settings.view.min_percent / 100;
    g_autofree bool *is_shown = g_new0(bool, whole->row_count);
    for (uint32_t i = 0; i < whole->row_count; i++)
        is_shown[i] = is_at_or_below(whole, zoom, i) ||
                      (is_at_or_below(whole, i, zoom) && is_shown[whole->rows[i].parent] &&
                       fabs(whole->rows[i].inclusive.amount.metric) >= least);
    assert_shows(round, settings, is_shown);
}

// As a user's click does. An only child is the next row.
static void open_chain(const struct outcome *whole, uint32_t row, bool *is_open)
{
    is_open[row] = true;
    while (child_count(whole, row) == 1)
        is_open[++row] = true;
}

static bool has_match(const struct outcome *whole, uint32_t row, const char *word)
{
    return row > 0 && strcasestr(outcome_name(whole, row), word);
}

static void open_to_matches(const struct outcome *whole, const char *word, bool *is_open)
{
    for (uint32_t i = 0; i < whole->row_count; i++) {
        bool is_outermost = has_match(whole, i, word);
        for (uint32_t up = whole->rows[i].parent; up != NO_ID; up = whole->rows[up].parent)
            is_outermost &= !has_match(whole, up, word);
        for (uint32_t up = whole->rows[i].parent; is_outermost && up != NO_ID;
             up = whole->rows[up].parent)
            open_chain(whole, up, is_open);
    }
}

static void click(const struct round *round, GString *list, bool *is_open)
{
    const struct outcome *whole = &round->whole;
    uint32_t row = any_row(round);
    int action = g_rand_int_range(round->random, 0, 4);
    node_text text;
    node_id_spell(whole->rows[row].node, text);
    g_string_append_printf(list, ",%s%s%s", action == 0 ? "-" : "", text, action == 1 ? "*" : "");
    if (action == 0)
        is_open[row] = false;
    else
        open_chain(whole, row, is_open);
    for (uint32_t i = row; action == 1 && i < whole->row_count; i++)
        is_open[i] |= is_at_or_below(whole, i, row);
}

static void check_outline(const struct round *round)
{
    static const char *const words[] = {NULL, NULL, "!g", "thread 1", "process", "leaf"};
    const struct outcome *whole = &round->whole;
    struct settings settings = round->settings;
    g_autofree bool *is_open = g_new0(bool, whole->row_count);
    open_chain(whole, 0, is_open);
    settings.find = pick(round->random, words);
    if (settings.find)
        open_to_matches(whole, settings.find, is_open);
    g_autoptr(GString) list = g_string_new(NULL);
    for (int count = g_rand_int_range(round->random, 0, 12); count > 0; count--)
        click(round, list, is_open);
    settings.open = list->str;
    g_autofree bool *is_shown = g_new0(bool, whole->row_count);
    for (uint32_t i = 0; i < whole->row_count; i++)
        is_shown[i] = i == 0 || (is_shown[whole->rows[i].parent] && is_open[whole->rows[i].parent]);
    assert_shows(round, settings, is_shown);
}

// The stacks that hold a name are those that its row in By Name counts.
static void check_found_metric(const struct round *round)
{
    const struct stack_row *row = &round->whole.rows[any_row(round)];
    g_autofree bool *labels = g_new0(bool, round->whole.rules->labels.count);
    labels[row->label] = true;
    if (row->label != LABEL_ROOT)
        assert_near(stack_profile_metric_through(round->whole.profile, labels),
                    row->inclusive.amount.metric);
}

static void check_drill(const struct round *round)
{
    const struct outcome *whole = &round->whole;
    const struct stack_row *row = &whole->rows[any_row(round)];
    struct drill_target target = {row->node, row->label, 1U << row->role,
                                  g_rand_boolean(round->random)};
    struct draft_plan plan = {round->settings.kind,
                              name_rules_label(whole->rules, round->settings.focus), true};
    g_autoptr(draft) fresh = draft_new(whole->profile, plan);
    g_autofree bool *sites = g_new0(bool, whole->index->totals.count);
    label_id label = NO_ID;
    assert_true(drill_mark_sites(fresh, &target, NULL, sites, &label, NULL));
    assert_int_equal(label, row->label);

    g_auto(outcome) got = outcome_of(
        round->source, (struct settings){.range = round->settings.range, .sites = sites});
    struct amount total = got.profile->totals.amount;
    struct amount expected = target.is_own ? row->exclusive : row->inclusive.amount;
    if (plan.kind == VIEW_CALLER_CALLEE && (row->role != ROLE_FOCUS || target.is_own)) {
        assert_true(total.count >= expected.count - 1e-9);
        assert_int_equal(total.count > 0, expected.count > 0);
    } else {
        assert_near(total.metric, expected.metric);
        assert_near(total.count, expected.count);
    }
}

static void check_round(GRand *random)
{
    struct arena arena = {0};
    bool is_signed = false;
    g_autoptr(stack_source) source = random_source(random, &is_signed);
    struct round round = {random, source, random_settings(random, &arena)};
    g_auto(outcome) names = round.whole = outcome_of(source, round.settings);
    round.settings.focus = names.row_count > 0 ? outcome_name(&names, any_row(&round)) : NULL;
    for (enum stack_view_kind kind = 0; round.settings.focus && kind <= VIEW_CALLER_CALLEE;
         kind++) {
        round.settings.kind = kind;
        g_auto(outcome) whole = round.whole = outcome_of(source, round.settings);
        assert_true(whole.row_count > 0);
        check_drill(&round);
        if (kind == VIEW_BY_NAME)
            check_found_metric(&round);
        if (stack_view_is_tree(kind)) {
            check_zoom(&round);
            check_outline(&round);
        }
    }
    arena_deinit(&arena);
}

static void test_navigation_agrees_with_the_whole_view(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        check_round(random);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_navigation_agrees_with_the_whole_view)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
