#include "stack_builder.h"

#include "unit.h"

static name_id build_name(struct stack_table *table, char *text)
{
    if (g_str_has_prefix(text, "Process"))
        return stack_table_plain_name(table, text, FRAME_PROCESS);
    if (g_str_has_prefix(text, "Thread"))
        return stack_table_plain_name(table, text, FRAME_THREAD);
    char *bang = strchr(text, '!');
    if (!bang)
        return stack_table_plain_name(table, text,
                                      strcmp(text, "BROKEN") == 0 ? FRAME_BROKEN : FRAME_LABEL);
    *bang = '\0';
    return stack_table_code_name(table, text, strcmp(bang + 1, "?") == 0 ? NULL : bang + 1,
                                 FRAME_NATIVE);
}

frame_id build_frame(struct stack_source *source, const char *name)
{
    struct stack_table *table = &source->table;
    g_autofree char *text = g_strndup(name, strcspn(name, "@"));
    name_id id = build_name(table, text);
    if (!strchr(name, '@'))
        return stack_table_frame_of_name(table, id);
    uint64_t address = g_ascii_strtoull(strchr(name, '@') + 1, NULL, 10);
    for (frame_id frame = 0; frame < table->frames.count; frame++) {
        if (table->frames.items[frame].name == id && table->frames.items[frame].address == address)
            return frame;
    }
    return stack_table_add_frame(table, id, address);
}

stack_id build_stack(struct stack_source *source, const char *frames)
{
    g_auto(GStrv) names = g_strsplit(frames, ";", 0);
    stack_id stack = NO_ID;
    for (char **name = names; *name; name++)
        stack = stack_table_push(&source->table, stack, build_frame(source, *name));
    return stack;
}

void build_root(struct stack_source *source, thread_id thread, const char *frames)
{
    while (source->thread_roots.count <= thread)
        vector_push(&source->thread_roots, NO_ID);
    source->thread_roots.items[thread] = build_stack(source, frames);
}

void build_sample(struct stack_source *source, thread_id thread, const char *frames, double time_ms,
                  double metric)
{
    struct sample sample = {llround(time_ms * NS_PER_MS), metric, build_stack(source, frames),
                            thread};
    vector_push(&source->samples, sample);
}

struct stack_source *source_of(const char *samples)
{
    struct stack_source *source = stack_source_new(UNIT_BYTES);
    g_auto(GStrv) entries = g_strsplit(samples, ", ", 0);
    for (int i = 0; entries[i]; i++) {
        char *space = strrchr(entries[i], ' ');
        *space = '\0';
        build_sample(source, 0, entries[i], i, g_ascii_strtod(space + 1, NULL));
    }
    return source;
}

static struct stack_filter *filter_of(struct settings settings)
{
    struct stack_filter *filter = stack_filter_new();
    assert_true(stack_filter_add_groups(filter, settings.group ?: "", SCOPE_ALL, NULL));
    for (const struct group_preset *preset = group_presets; preset->name; preset++) {
        if (g_strcmp0(preset->name, settings.preset) == 0)
            assert_true(stack_filter_add_groups(filter, preset->groups, preset->scope, NULL));
    }
    assert_true(!settings.preset || filter->groups.count > 0);
    assert_true(pattern_list_add(&filter->folds, settings.fold ?: "", NULL));
    assert_true(pattern_list_add(&filter->includes, settings.include ?: "", NULL));
    assert_true(pattern_list_add(&filter->excludes, settings.exclude ?: "", NULL));
    return filter;
}

static struct draft_plan make_profile(struct outcome *made, const struct stack_source *source,
                                      struct settings settings)
{
    g_autoptr(stack_filter) filter = filter_of(settings);
    assert_true(name_rules_new(&source->table, filter, NULL, &made->rules, NULL));
    assert_true(sample_index_new(source, OPEN_RANGE, &made->whole_index, NULL));
    made->index =
        sample_index_narrow(made->whole_index, settings.range ? *settings.range : OPEN_RANGE);
    struct profile_plan plan = {made->index, made->rules, settings.threads, settings.sites,
                                settings.fold_percent};
    struct draft_plan view = {settings.kind,
                              name_rules_label(made->rules, settings.focus ?: "ROOT"), true};
    assert_int_not_equal(view.focus, NO_ID);
    made->profile = stack_profile_new(&plan);
    if (draft_needs_join(made->profile, view)) {
        stack_profile_free(made->profile);
        plan.is_joined = true;
        made->profile = stack_profile_new(&plan);
    }
    return view;
}

struct outcome outcome_of(const struct stack_source *source, struct settings settings)
{
    struct outcome made = {0};
    struct draft_plan plan = make_profile(&made, source, settings);
    made.draft = draft_new(made.profile, plan);
    if (settings.is_copied && stack_view_is_upward(plan.kind)) {
        g_autoptr(draft) shared = made.draft;
        draft_grow_top(shared);
        made.draft = draft_copy(shared);
    }

    struct outline outline;
    outline_init(&outline, settings.open ?: "");
    g_autofree bool *found = g_new0(bool, made.rules->labels.count);
    assert_true(name_rules_search(made.rules, settings.find ?: "", NULL, found, NULL));
    settings.view.outline = settings.open ? &outline : NULL;
    settings.view.found_labels = settings.find ? found : NULL;
    assert_true(stack_view_init(&made.view, made.draft, &settings.view, NULL));
    outline_deinit(&outline);

    made.row_count = made.view.rows.count;
    made.rows = g_new(struct stack_row, made.row_count + 1);
    made.whens = g_new(when_text, made.row_count + 1);
    for (size_t i = 0; i < made.row_count; i++)
        made.rows[i] = stack_view_row(&made.view, i);
    // In two parts, as a reader of pages would.
    size_t half = made.row_count / 2;
    if (made.row_count > 0) {
        stack_view_chart(&made.view, 0, half, made.whens);
        stack_view_chart(&made.view, half, made.row_count - half, made.whens + half);
    }
    return made;
}

void outcome_deinit(struct outcome *outcome)
{
    g_free(outcome->rows);
    g_free(outcome->whens);
    stack_view_deinit(&outcome->view);
    draft_free(outcome->draft);
    stack_profile_free(outcome->profile);
    name_rules_free(outcome->rules);
    sample_index_free(outcome->index);
    sample_index_free(outcome->whole_index);
}

const char *outcome_name(const struct outcome *outcome, size_t row)
{
    return outcome->rules->labels.items[outcome->rows[row].label].text;
}

const struct stack_row *outcome_row(const struct outcome *outcome, const char *name)
{
    size_t row = 0;
    while (row < outcome->row_count && strcmp(outcome_name(outcome, row), name) != 0)
        row++;
    if (row == outcome->row_count)
        fail_msg("no row is called %s", name);
    return &outcome->rows[row];
}

const char *outcome_when(const struct outcome *outcome, const char *name)
{
    return outcome->whens[outcome_row(outcome, name) - outcome->rows];
}

void assert_rows(const struct stack_source *source, struct settings settings, const char *expected)
{
    static const char *const marks[] = {
        [ROLE_CALLER] = "<", [ROLE_FOCUS] = "", [ROLE_CALLEE] = ">"};
    g_auto(outcome) got = outcome_of(source, settings);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < got.row_count; i++) {
        const struct stack_row *row = &got.rows[i];
        g_autofree char *dots = g_strnfill(row->depth, '.');
        g_string_append_printf(text, "%s%s%s%s %g/%g", i > 0 ? ", " : "", dots, marks[row->role],
                               outcome_name(&got, i), row->inclusive.amount.metric,
                               row->exclusive.metric);
    }
    assert_string_equal(text->str, expected);
}

void assert_becomes(const char *frames, struct settings settings, const char *expected)
{
    g_autoptr(stack_source) source = stack_source_new(UNIT_COUNT);
    build_sample(source, 0, frames, 0, 1);
    settings.kind = VIEW_TREE;
    g_auto(outcome) got = outcome_of(source, settings);
    g_autoptr(GString) path = g_string_new(got.row_count > 0 ? "" : "discarded");
    for (size_t row = 1; row < got.row_count; row++)
        g_string_append_printf(path, "%s%s", row > 1 ? ";" : "", outcome_name(&got, row));
    assert_string_equal(path->str, expected);
}
