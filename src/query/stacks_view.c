// The `stacks` view: any stack source, through the stack engine.
#include "query/stacks_view.h"

#include "query/source_choice.h"
#include "query/stack_drill.h"
#include "query/stack_focus.h"
#include "query/stack_hints.h"
#include "query/stack_options.h"
#include "query/stack_rows.h"

enum {
    FOUND_ROWS_LISTED = 1000
};

static bool check(const struct query *query, GError **error)
{
    return query_check_stack_options(query, error) && query_check_drills(query, error) &&
           query_check_source(query, error);
}

static bool arrange(struct stack_answer *answer, struct draft *draft,
                    const struct stack_supply *supply, GError **error)
{
    const struct query *query = supply->query;
    const char *open = query_text(query, "open"), *zoom = query_text(query, "zoom");
    struct outline outline;
    outline_init(&outline, open ?: "");
    node_id node = node_id_parse(zoom ?: "");
    struct stack_view_options options = query_view_options(query);
    options.outline = open ? &outline : NULL;
    options.zoom = zoom ? &node : NULL;
    options.found_labels = answer->found_labels;
    options.watch = supply->trace->watch;
    bool is_arranged = stack_view_init(&answer->view, draft, &options, error);
    outline_deinit(&outline);
    if (answer->view.lacks_zoom)
        result_add_note(supply->result, "The node to zoom to is not among the selected samples, so "
                                        "this is the whole tree.");
    return is_arranged;
}

static bool find_focus(struct stack_answer *answer, const struct stack_supply *supply,
                       GError **error)
{
    const char *text = query_text(supply->query, "focus");
    if (text &&
        !stack_focus_find(answer->profile, text, supply->result, &answer->plan.focus, error))
        return false;
    return answer->plan.focus != NO_ID ||
           fail_with(error, "no name in the selected samples matches --focus '%s'", text);
}

static bool find_labels(struct stack_answer *answer, const struct stack_supply *supply,
                        GError **error)
{
    const struct name_rules *rules = answer->profile->rules;
    const char *wanted = query_text(supply->query, "find");
    if (!wanted)
        return true;
    answer->found_labels = arena_new(&supply->result->arena, bool, rules->labels.count);
    return name_rules_search(rules, wanted, supply->trace->watch, answer->found_labels, error);
}

static bool compute(struct stack_answer *answer, struct stack_supply *supply, GError **error)
{
    const struct query *query = supply->query;
    struct result *result = supply->result;
    if (!stack_supply_index(supply, answer->source, error) || !stack_supply_drill(supply, error) ||
        !(answer->profile = stack_supply_profile(supply, query, error)))
        return false;
    if (!answer->source->is_timeless) {
        result->quality.broken_percent = number_value(answer->profile->broken_percent);
        result->quality.unnamed_percent = number_value(answer->profile->unnamed_percent);
    }
    if (totals_are_empty(&answer->profile->totals)) {
        if (answer->source->samples.count > 0)
            result_add_note(result, "The selection and the patterns leave no samples.");
        return true;
    }
    if (!find_focus(answer, supply, error) || !find_labels(answer, supply, error))
        return false;
    stack_hints_add(query, supply->trace, answer->profile, result);
    struct draft *draft =
        stack_supply_draft(supply, query, answer->profile, answer->plan, &answer->own_draft, error);
    return draft && arrange(answer, draft, supply, error);
}

static void add_class_shares(struct result *result, const struct stack_answer *answer,
                             bool has_runtime)
{
    const struct stack_profile *profile = answer->profile;
    const struct stack_source *source = profile->source;
    g_autofree double *sums = stack_profile_metric_by_class(profile);
    for (size_t i = 0; i < source->classes.count; i++) {
        const struct sample_class *class = &source->classes.items[i];
        bool is_recorded = class->is_recorded && has_runtime;
        result_add_fact(result, class->name, is_recorded ? class->title : NULL, COLUMN_PERCENT,
                        is_recorded ? number_value(100 * sums[i] / profile->totals.amount.metric)
                                    : NOT_RECORDED);
    }
}

static void add_when_range(struct result *result, const struct stack_profile *profile)
{
    struct time_range range = profile ? stack_profile_range(profile) : OPEN_RANGE;
    result_add_fact(result, "when_from_ms", NULL, COLUMN_TIME,
                    number_value(range.from_ns / NS_PER_MS));
    result_add_fact(result, "when_to_ms", NULL, COLUMN_TIME, number_value(range.to_ns / NS_PER_MS));
}

static void add_found(struct result *result, const struct stack_answer *answer)
{
    const struct stack_profile *profile = answer->profile;
    const bool *labels = answer->found_labels;
    size_t rows[FOUND_ROWS_LISTED], count = 0;
    for (size_t row = 0; labels && row < answer->view.rows.count; row++) {
        if (labels[stack_view_label(&answer->view, row)] && count++ < FOUND_ROWS_LISTED)
            rows[count - 1] = row;
    }
    struct value listed = list_value(&result->arena, MIN(count, FOUND_ROWS_LISTED));
    for (size_t i = 0; i < MIN(count, FOUND_ROWS_LISTED); i++)
        listed.group->items[i] = integer_value(rows[i]);
    result_add_fact(result, "found_count", "Rows found", COLUMN_COUNT, integer_value(count));
    result_add_fact(result, "found_rows", NULL, COLUMN_FIELD, listed);
    result_add_fact(result, "found_percent", "Found in", COLUMN_PERCENT,
                    labels ? number_value(100 * stack_profile_metric_through(profile, labels) /
                                          fabs(profile->totals.amount.metric))
                           : UNDEFINED);
}

static void add_facts(struct result *result, const struct stack_answer *answer,
                      const char *source_name, bool has_runtime)
{
    static const char *const units[] = {
        [UNIT_MS] = "ms", [UNIT_BYTES] = "bytes", [UNIT_COUNT] = "count"};
    const struct stack_profile *profile = answer->profile;
    enum metric_unit unit = answer->source->unit;
    result_add_fact(result, "source", NULL, COLUMN_TEXT, text_value(source_name));
    result_add_fact(result, "view", NULL, COLUMN_TEXT,
                    text_value(stack_view_name(answer->plan.kind)));
    result_add_fact(result, "unit", NULL, COLUMN_TEXT, text_value(units[unit]));
    result_add_fact(result, "total", "Total", column_type_of_unit(unit),
                    profile ? number_value(profile->totals.amount.metric) : NOT_RECORDED);
    const char *count_title = answer->source->count_title ?: "Samples";
    result_add_fact(result, "count", profile && unit != UNIT_COUNT ? count_title : NULL,
                    COLUMN_COUNT,
                    profile ? number_value(profile->totals.amount.count) : NOT_RECORDED);
    if (answer->source->counters)
        result_add_fact(result, "counters", "Counters recorded", COLUMN_TEXT,
                        text_value(answer->source->counters));
    if (!answer->source->is_timeless)
        result_add_fact(result, "duration_ms", "Trace length", COLUMN_MS,
                        number_value((double)answer->source->duration_ns / NS_PER_MS));
    if (profile)
        add_class_shares(result, answer, has_runtime);
    if (!answer->source->is_timeless)
        add_when_range(result, profile);
    if (stack_view_has_focus(answer->plan.kind))
        result_add_fact(result, "focus", NULL, COLUMN_FRAME,
                        profile && answer->view.rows.count > 0
                            ? text_value(profile->rules->labels.items[answer->plan.focus].text)
                            : UNDEFINED);
}

static bool answer_from(const struct query *query, const struct stack_source *source,
                        struct trace *trace, struct result *result, GError **error)
{
    const struct source_kind *kind = query_source(query);
    struct stack_answer *answer = result_hold_stack_answer(result);
    g_auto(stack_supply) supply = {query, trace, result};
    answer->plan.kind = query_stack_view(query);
    answer->source = source;
    if (!source->is_timeless && !query_threads(query, trace, result, &supply.threads, error))
        return false;
    bool has_runtime = threads_have_runtime(trace, supply.threads);
    if (kind->needs_runtime && !has_runtime)
        result->quality.not_recorded = NO_RUNTIME;
    else
        result_describe_source(result, answer->source);
    if (!result->quality.not_recorded && !compute(answer, &supply, error))
        return false;

    char *title = arena_printf(&result->arena, "%s %s", answer->source->clock ?: kind->name,
                               stack_view_title(answer->plan.kind));
    title[0] = g_ascii_toupper(title[0]);
    result->title = title;
    add_facts(result, answer, kind->name, has_runtime);
    if (query_text(query, "find"))
        add_found(result, answer);
    if (supply.drilled_names)
        result_add_fact(result, "drill", "Drilled into", COLUMN_TEXT,
                        text_value(supply.drilled_names));
    result_add_source_selection(result, query);
    result_add_selection(result, query);
    result_show_stack_answer(result, query);
    return true;
}

bool stacks_answer_heap(const struct query *query, struct trace *trace,
                        const struct heap_graph *heap, struct result *result, GError **error)
{
    const struct stack_source *source =
        query_recall_heap_source(query, query_source(query), heap, trace, result, error);
    return source && answer_from(query, source, trace, result, error);
}

static bool answer_query(const struct query *query, struct trace *trace, struct result *result,
                         GError **error)
{
    const struct stack_source *source =
        query_recall_source(query, query_source(query), trace, result, error);
    return source && answer_from(query, source, trace, result, error);
}

// A snapshot has only its heap, so that is its default source.
static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    if (!trace->is_heap_snapshot || query_text(query, "source") ||
        query_source(query) != source_kinds)
        return answer_query(query, trace, result, error);
    struct query of_heap = {query->view, .is_brief = query->is_brief, .is_paged = query->is_paged,
                            .memo = query->memo};
    for (size_t i = 0; i < query->arguments.count; i++)
        vector_push(&of_heap.arguments, query->arguments.items[i]);
    bool is_done = query_set_lasting(&of_heap, "source", "heap", error) &&
                   query_check_source(&of_heap, error) &&
                   answer_query(&of_heap, trace, result, error);
    vector_deinit(&of_heap.arguments);
    return is_done;
}

const struct view stacks_view = {
    .name = "stacks",
    .summary = "Where the time goes: by name, as a tree, or around one method",
    .details = "Patterns ignore case and match anywhere in 'path/module!method':\n"
               "  *  anything        %  a run of letters, digits, '_', '.' and '?'\n"
               "  ^  the start       |  or        {...}  a capture, for $1 in a group's NAME\n"
               "  ;  the next one    @  first: the rest is a regular expression\n"
               "A group PAT->NAME is one row; PAT=>NAME has a row for each way into it.\n"
               "An ID is in a tree's 'node' column, which JSON and CSV have.\n"
               "A SPEC is like 'preset=modules&name=module+libc.so.6' or 'view=tree&node=ID'.\n"
               "--preset, --drill, --group, --fold, --include and --exclude may be repeated.\n",
    .parameters = stack_parameters,
    .check = check,
    .run = run,
};
