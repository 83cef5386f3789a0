// Holds the engine to a naive one, on random sources and filters.
#include "naive_engine.h"
#include "random_source.h"

#include "unit.h"

enum {
    ROUNDS = 600
};

static void assert_same_row(const struct stack_row *row, const char *row_when,
                            const struct naive_row *expected, const struct naive_profile *naive)
{
    assert_near(row->inclusive.amount.metric, expected->inclusive.amount.metric);
    assert_near(row->inclusive.amount.count, expected->inclusive.amount.count);
    assert_near(row->inclusive.first_ns, expected->inclusive.first_ns);
    assert_near(row->inclusive.last_ns, expected->inclusive.last_ns);
    assert_near(row->exclusive.metric, expected->exclusive.metric);
    assert_near(row->exclusive.count, expected->exclusive.count);
    assert_near(row->folded.metric, expected->folded.metric);
    assert_near(row->folded.count, expected->folded.count);
    g_autofree char *when = naive_when(naive, expected);
    assert_string_equal(row_when, when);
}

static void assert_same_view(const struct naive_profile *naive, struct settings settings)
{
    static const char *const marks[] = {
        [ROLE_CALLER] = "<", [ROLE_FOCUS] = "", [ROLE_CALLEE] = ">"};
    enum stack_view_kind kind = settings.kind;
    g_autoptr(GHashTable) expected = naive_view(naive, kind, settings.focus);
    const struct naive_row *root = g_hash_table_lookup(expected, "ROOT");
    if (kind == VIEW_BY_NAME && root && root->exclusive.count == 0)
        g_hash_table_remove(expected, "ROOT");

    g_auto(outcome) got = outcome_of(naive->source, settings);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < got.row_count; i++) {
        const struct stack_row *row = &got.rows[i];
        const char *name = outcome_name(&got, i);
        char *key = row->parent == NO_ID ? g_strconcat(marks[row->role], name, NULL)
                                         : g_strconcat(keys->pdata[row->parent], ";", name, NULL);
        g_ptr_array_add(keys, key);
        const struct naive_row *match = g_hash_table_lookup(expected, key);
        if (!match && kind != VIEW_CALLEES)
            fail_msg("%s should not be a row", key);
        assert_same_row(row, got.whens[i], match ?: &(struct naive_row){NO_TOTALS}, naive);
        g_hash_table_remove(expected, key);
    }
    assert_int_equal(g_hash_table_size(expected), 0);
}

// A row's figures do not depend on which other rows are shown.
static void assert_same_when_cut(const struct stack_source *source, struct settings settings)
{
    g_auto(outcome) whole = outcome_of(source, settings);
    settings.view.top = 3;
    settings.view.min_percent = 15;
    g_auto(outcome) cut = outcome_of(source, settings);
    size_t at = 0;
    for (size_t i = 0; i < cut.row_count; i++, at++) {
        const struct stack_row *row = &cut.rows[i], *rows = whole.rows;
        while (at < whole.row_count &&
               (rows[at].label != row->label || rows[at].depth != row->depth ||
                rows[at].role != row->role || strcmp(whole.whens[at], cut.whens[i]) != 0 ||
                fabs(rows[at].inclusive.amount.metric - row->inclusive.amount.metric) > 1e-9))
            at++;
        assert_true(at < whole.row_count);
    }
}

static void check_round(GRand *random)
{
    struct arena arena = {0};
    bool is_signed = false;
    g_autoptr(stack_source) source = random_source(random, &is_signed);
    struct settings settings = random_settings(random, &arena);
    struct naive_profile naive;
    naive_profile_init(&naive, source, settings);

    g_auto(outcome) names = outcome_of(source, settings);
    assert_near(names.profile->totals.amount.metric, naive.total);
    if (!is_signed && naive.magnitude > 0)
        assert_near(names.profile->broken_percent, 100 * naive.broken / naive.magnitude);
    size_t focus = (size_t)g_rand_int_range(random, 0, (int)names.row_count + 1);
    settings.focus = focus < names.row_count ? outcome_name(&names, focus) : "ROOT";
    for (enum stack_view_kind kind = VIEW_BY_NAME; kind <= VIEW_CALLER_CALLEE; kind++) {
        settings.kind = kind;
        assert_same_view(&naive, settings);
        assert_same_when_cut(source, settings);
    }
    naive_profile_deinit(&naive);
    arena_deinit(&arena);
}

static void test_engine_agrees_with_naive(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        check_round(random);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_engine_agrees_with_naive)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
