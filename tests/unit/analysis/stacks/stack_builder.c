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
    filter->fold_percent = settings.fold_percent;
    filter->range = settings.range ? *settings.range : OPEN_RANGE;
    filter->threads = settings.threads;
    return filter;
}

static label_id label_named(const struct stack_profile *profile, const char *name)
{
    for (label_id label = 0; label < profile->rules.labels.count; label++) {
        if (strcmp(profile->rules.labels.items[label].text, name) == 0)
            return label;
    }
    fail_msg("no label is called %s", name);
    return LABEL_ROOT;
}

struct outcome outcome_of(const struct stack_source *source, struct settings settings)
{
    struct outcome made = {filter_of(settings)};
    assert_true(stack_profile_new(source, made.filter, &made.profile, NULL));
    if (settings.focus)
        settings.view.focus = label_named(made.profile, settings.focus);
    assert_true(stack_view_init(&made.view, made.profile, &settings.view, NULL));
    return made;
}

void outcome_deinit(struct outcome *outcome)
{
    stack_view_deinit(&outcome->view);
    stack_profile_free(outcome->profile);
    stack_filter_free(outcome->filter);
}

const char *outcome_name(const struct outcome *outcome, size_t row)
{
    return outcome->profile->rules.labels.items[outcome->view.rows[row].label].text;
}

const struct stack_row *outcome_row(const struct outcome *outcome, const char *name)
{
    size_t row = 0;
    while (row < outcome->view.row_count && strcmp(outcome_name(outcome, row), name) != 0)
        row++;
    if (row == outcome->view.row_count)
        fail_msg("no row is called %s", name);
    return &outcome->view.rows[row];
}

void assert_rows(const struct stack_source *source, struct settings settings, const char *expected)
{
    static const char *const marks[] = {
        [ROLE_CALLER] = "<", [ROLE_FOCUS] = "", [ROLE_CALLEE] = ">"};
    g_auto(outcome) got = outcome_of(source, settings);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < got.view.row_count; i++) {
        const struct stack_row *row = &got.view.rows[i];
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
    settings.view.kind = VIEW_TREE;
    g_auto(outcome) got = outcome_of(source, settings);
    g_autoptr(GString) path = g_string_new(got.view.row_count > 0 ? "" : "discarded");
    for (size_t row = 1; row < got.view.row_count; row++)
        g_string_append_printf(path, "%s%s", row > 1 ? ";" : "", outcome_name(&got, row));
    assert_string_equal(path->str, expected);
}
