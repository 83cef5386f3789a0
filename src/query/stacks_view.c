// The `stacks` view: any stack source, through the stack engine.
#include "query/source_choice.h"
#include "query/stack_focus.h"
#include "query/stack_hints.h"
#include "query/stack_rows.h"

enum {
    BRIEF_NAMES = 25,
    BRIEF_NEIGHBOURS = 12,
    BRIEF_MIN_PERCENT = 2,
};

static const struct {
    struct choice choice;
    const char *title;
} view_kinds[] = {
    [VIEW_BY_NAME] = {{"by-name", "one row for each name"}, "by name"},
    [VIEW_TREE] = {{"tree", "the call tree, from the top down"}, "as a call tree"},
    [VIEW_CALLERS] = {{"callers", "the paths that lead to --focus"}, "by caller"},
    [VIEW_CALLEES] = {{"callees", "the paths below --focus"}, "by callee"},
    [VIEW_CALLER_CALLEE] = {{"caller-callee", "the direct callers and callees of --focus"},
                            "by caller and callee"},
    {{NULL}},
};

static struct choice view_choice(size_t index)
{
    return view_kinds[index].choice;
}

static struct choice preset_choice(size_t index)
{
    return (struct choice){group_presets[index].name, group_presets[index].summary};
}

static struct choice order_choice(size_t index)
{
    static const char *const names[] = {
        [ORDER_EXCLUSIVE] = "exclusive",
        [ORDER_INCLUSIVE] = "inclusive",
        [ORDER_EXCLUSIVE_COUNT] = "exclusive-count",
        [ORDER_INCLUSIVE_COUNT] = "inclusive-count",
        [ORDER_FOLD] = "fold",
        [ORDER_FIRST] = "first",
        [ORDER_LAST] = "last",
        [ORDER_NAME] = "name",
        NULL,
    };
    return (struct choice){names[index]};
}

static const struct parameter parameters[] = {
    {"source", PARAMETER_CHOICE, "SOURCE", "What to measure; cpu by default", source_choice},
    {"view", PARAMETER_CHOICE, "VIEW", "How to show it; by-name by default", view_choice},
    {"focus", PARAMETER_TEXT, "NAME", "A name, as shown or as a pattern"},
    {"preset", PARAMETER_CHOICE, "PRESET", "Ready-made groups", preset_choice, true},
    {"group", PARAMETER_TEXT, "RULES", "Rename frames: PAT->NAME or PAT=>NAME", NULL, true},
    {"fold", PARAMETER_TEXT, "PATTERNS", "Charge these frames to their callers", NULL, true},
    {"fold-percent", PARAMETER_PERCENT, "P", "Fold the names that cost under P%"},
    {"include", PARAMETER_TEXT, "PATTERNS", "Keep stacks that match all of these", NULL, true},
    {"exclude", PARAMETER_TEXT, "PATTERNS", "Drop stacks that match any of these", NULL, true},
    {"min-percent", PARAMETER_PERCENT, "P", "Hide, but still count, rows under P%"},
    {"sort", PARAMETER_CHOICE, "COLUMN", "The order of rows, or of siblings", order_choice},
    SOURCE_PARAMETERS,
    {NULL},
};

static bool add_patterns(struct stack_filter *filter, const struct argument *argument,
                         GError **error)
{
    const char *name = argument->parameter->name;
    if (strcmp(name, "group") == 0)
        return stack_filter_add_groups(filter, argument->text, SCOPE_ALL, error);
    pattern_list *list = strcmp(name, "fold") == 0      ? &filter->folds
                         : strcmp(name, "include") == 0 ? &filter->includes
                         : strcmp(name, "exclude") == 0 ? &filter->excludes
                                                        : NULL;
    return !list || pattern_list_add(list, argument->text, error);
}

static bool fill_filter(struct stack_filter *filter, const struct query *query, GError **error)
{
    filter->range = query_range(query);
    filter->fold_percent = query_number(query, "fold-percent", 0);
    for (size_t i = 0; i < query->arguments.count; i++) {
        if (!add_patterns(filter, &query->arguments.items[i], error))
            return false;
    }
    // Presets come last, so that the user's own rules can make exceptions to them.
    for (size_t i = 0; i < query->arguments.count; i++) {
        const struct argument *argument = &query->arguments.items[i];
        if (argument->parameter->choice != preset_choice)
            continue;
        const struct group_preset *preset = &group_presets[(size_t)argument->number];
        if (!stack_filter_add_groups(filter, preset->groups, preset->scope, error))
            return false;
    }
    return true;
}

static struct stack_view_options options_of(const struct query *query)
{
    enum stack_view_kind kind = (enum stack_view_kind)query_number(
        query, "view", query_text(query, "focus") ? VIEW_CALLER_CALLEE : VIEW_BY_NAME);
    bool is_tree = stack_view_is_tree(kind);
    bool hides_small_branches = is_tree && query->is_brief && !query_text(query, "top");
    return (struct stack_view_options){
        .kind = kind,
        .order = (enum stack_order)query_number(
            query, "sort", kind == VIEW_BY_NAME ? ORDER_EXCLUSIVE : ORDER_INCLUSIVE),
        .top = query_top(query, is_tree                ? 0
                                : kind == VIEW_BY_NAME ? BRIEF_NAMES
                                                       : BRIEF_NEIGHBOURS),
        .min_percent =
            query_number(query, "min-percent", hides_small_branches ? BRIEF_MIN_PERCENT : 0),
    };
}

static bool check(const struct query *query, GError **error)
{
    enum stack_view_kind kind = options_of(query).kind;
    const char *focus = query_text(query, "focus"), *view = view_kinds[kind].choice.name;
    if (stack_view_has_focus(kind) && (!focus || *focus == '\0'))
        return fail_usage(error, "--view %s needs --focus NAME", view);
    if (!stack_view_has_focus(kind) && focus)
        return fail_usage(error, "--view %s has no focus; to narrow it, use --include", view);

    // Any other focus that is no pattern may yet be a name.
    g_autoptr(pattern) regex = NULL;
    if (focus && focus[0] == '@' && !pattern_new(focus, &regex, error))
        return false;
    g_autoptr(stack_filter) filter = stack_filter_new();
    return fill_filter(filter, query, error) && query_check_source(query, error);
}

static bool compute(struct stack_answer *answer, const struct query *query,
                    const struct trace *trace, struct result *result, GError **error)
{
    if (!stack_profile_new(answer->source, answer->filter, &answer->profile, error))
        return false;
    struct stack_profile *profile = answer->profile;
    result->quality.broken_percent = number_value(profile->broken_percent);
    result->quality.unnamed_percent = number_value(profile->unnamed_percent);
    if (totals_are_empty(&profile->totals)) {
        if (answer->source->samples.count > 0)
            result_add_note(result, "The selection and the patterns leave no samples.");
        return true;
    }
    const char *focus = query_text(query, "focus");
    if (focus && !stack_focus_find(profile, focus, result, &answer->options.focus, error))
        return false;
    stack_hints_add(query, trace, profile, result);
    return stack_view_init(&answer->view, profile, &answer->options, error);
}

static void add_class_shares(struct result *result, const struct stack_answer *answer)
{
    const struct stack_profile *profile = answer->profile;
    const struct stack_source *source = profile->source;
    g_autofree double *sums = g_new0(double, source->classes.count + 1);
    for (size_t i = 0; i < source->sample_classes.count; i++) {
        struct clipped_sample part;
        if (profile->group_of_sample[i] != NO_ID &&
            time_range_clip(profile->filter->range, source, &source->samples.items[i], &part))
            sums[source->sample_classes.items[i]] += part.metric;
    }
    for (size_t i = 0; i < source->classes.count; i++) {
        const struct sample_class *class = &source->classes.items[i];
        bool is_recorded = class->is_recorded && answer->has_runtime;
        result_add_fact(result, class->name, is_recorded ? class->title : NULL, COLUMN_PERCENT,
                        is_recorded
                            ? number_value(100 * sums[i + 1] / profile->totals.amount.metric)
                            : NOT_RECORDED);
    }
}

static void add_facts(struct result *result, const struct stack_answer *answer,
                      const char *source_name)
{
    static const char *const units[] = {
        [UNIT_MS] = "ms", [UNIT_BYTES] = "bytes", [UNIT_COUNT] = "count"};
    const struct stack_profile *profile = answer->profile;
    enum metric_unit unit = answer->source->unit;
    result_add_fact(result, "source", NULL, COLUMN_TEXT, text_value(source_name));
    result_add_fact(result, "view", NULL, COLUMN_TEXT,
                    text_value(view_kinds[answer->options.kind].choice.name));
    result_add_fact(result, "unit", NULL, COLUMN_TEXT, text_value(units[unit]));
    result_add_fact(result, "total", "Total", column_type_of_unit(unit),
                    profile ? number_value(profile->totals.amount.metric) : NOT_RECORDED);
    const char *count_title = answer->source->count_title ?: "Samples";
    result_add_fact(result, "count", profile && unit != UNIT_COUNT ? count_title : NULL,
                    COLUMN_COUNT,
                    profile ? number_value(profile->totals.amount.count) : NOT_RECORDED);
    result_add_fact(result, "duration_ms", "Trace length", COLUMN_MS,
                    number_value((double)answer->source->duration_ns / NS_PER_MS));
    if (profile)
        add_class_shares(result, answer);
    if (stack_view_has_focus(answer->options.kind))
        result_add_fact(result, "focus", NULL, COLUMN_FRAME,
                        profile && answer->view.row_count > 0
                            ? text_value(profile->rules.labels.items[answer->options.focus].text)
                            : UNDEFINED);
}

static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    const struct source_kind *kind = query_source(query);
    struct stack_answer *answer = result_hold_stack_answer(result);
    answer->options = options_of(query);
    answer->filter = stack_filter_new();
    if (!fill_filter(answer->filter, query, error) ||
        !(answer->source = query_recall_source(query, kind, trace, result, error)) ||
        !query_threads(query, trace, result, &answer->filter->threads, error))
        return false;
    answer->has_runtime = threads_have_runtime(trace, answer->filter->threads);
    if (kind->needs_runtime && !answer->has_runtime)
        result->quality.not_recorded = NO_RUNTIME;
    else
        result_describe_source(result, answer->source);
    if (!result->quality.not_recorded && !compute(answer, query, trace, result, error))
        return false;

    char *title = arena_printf(&result->arena, "%s %s", answer->source->clock ?: kind->name,
                               view_kinds[answer->options.kind].title);
    title[0] = g_ascii_toupper(title[0]);
    result->title = title;
    add_facts(result, answer, kind->name);
    result_add_source_selection(result, query);
    result_add_selection(result, query);
    result_show_stack_answer(result);
    return true;
}

const struct view stacks_view = {
    .name = "stacks",
    .summary = "Where the time goes: by name, as a tree, or around one method",
    .details = "Patterns ignore case and match anywhere in 'path/module!method':\n"
               "  *  anything        %  a run of letters, digits, '_', '.' and '?'\n"
               "  ^  the start       |  or        {...}  a capture, for $1 in a group's NAME\n"
               "  ;  the next one    @  first: the rest is a regular expression\n"
               "A group PAT->NAME is one row; PAT=>NAME has a row for each way into it.\n"
               "--preset and the pattern options may be repeated.\n",
    .parameters = parameters,
    .check = check,
    .run = run,
};
