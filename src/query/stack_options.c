#include "query/stack_options.h"

#include "query/source_choice.h"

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
    [VIEW_INVERTED] = {{"inverted", "the call tree, from the leaves up"}, "as an inverted tree"},
    [VIEW_CALLERS] = {{"callers", "the paths that lead to --focus"}, "by caller"},
    [VIEW_CALLEES] = {{"callees", "the paths below --focus"}, "by callee"},
    [VIEW_CALLER_CALLEE] = {{"caller-callee", "the direct callers and callees of --focus"},
                            "by caller and callee"},
    {{NULL}},
};

struct choice stack_view_choice(size_t index)
{
    return view_kinds[index].choice;
}

struct choice preset_choice(size_t index)
{
    return (struct choice){group_presets[index].name, group_presets[index].summary};
}

static struct choice order_choice(size_t index)
{
    static const struct choice orders[] = {
        [ORDER_EXCLUSIVE] = {"exclusive", "Exc; the default by name"},
        [ORDER_INCLUSIVE] = {"inclusive", "Inc; the default otherwise"},
        [ORDER_EXCLUSIVE_COUNT] = {"exclusive-count", "Exc Ct"},
        [ORDER_INCLUSIVE_COUNT] = {"inclusive-count", "Inc Ct"},
        [ORDER_AVERAGE] = {"average", "Inc Avg"},
        [ORDER_FOLD] = {"fold", "Fold"},
        [ORDER_FOLD_COUNT] = {"fold-count", "Fold Ct"},
        [ORDER_FIRST] = {"first", "First, from the earliest"},
        [ORDER_LAST] = {"last", "Last, from the latest"},
        [ORDER_NAME] = {"name", "Name"},
        {NULL},
    };
    return orders[index];
}

const struct parameter stack_parameters[] = {
    {"source", PARAMETER_CHOICE, "SOURCE", "What to measure; cpu, or a snapshot's heap, by default",
     source_choice},
    {"view", PARAMETER_CHOICE, "VIEW", "How to show it; by-name by default", stack_view_choice},
    {"focus", PARAMETER_TEXT, "NAME", "A name, as shown or as a pattern"},
    PATTERN_PARAMETERS,
    ROW_PARAMETERS,
    {"sort", PARAMETER_CHOICE, "COLUMN", "The order of rows, or of siblings", order_choice},
    {"reverse", PARAMETER_FLAG, NULL, "Reverse that order"},
    {"no-when", PARAMETER_FLAG, NULL, "Leave out the When column"},
    SOURCE_PARAMETERS,
    {NULL},
};

const char *const stack_pattern_options[] = {"preset", "group", "fold", "include", "exclude", NULL};

bool query_has_patterns(const struct query *query)
{
    g_autofree char *key = query_key(query, stack_pattern_options);
    return *key != '\0';
}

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

struct stack_filter *query_stack_filter(const struct query *query, GError **error)
{
    g_autoptr(stack_filter) filter = stack_filter_new();
    return fill_filter(filter, query, error) ? g_steal_pointer(&filter) : NULL;
}

enum stack_view_kind query_stack_view(const struct query *query)
{
    return (enum stack_view_kind)query_number(
        query, "view", query_text(query, "focus") ? VIEW_CALLER_CALLEE : VIEW_BY_NAME);
}

const char *stack_view_name(enum stack_view_kind kind)
{
    return view_kinds[kind].choice.name;
}

const char *stack_view_title(enum stack_view_kind kind)
{
    return view_kinds[kind].title;
}

struct stack_view_options query_view_options(const struct query *query)
{
    enum stack_view_kind kind = query_stack_view(query);
    bool is_tree = stack_view_is_tree(kind);
    bool hides_small_branches = is_tree && query->is_brief && !query_text(query, "top") &&
                                !query_text(query, "open") && !query_text(query, "min-percent");
    return (struct stack_view_options){
        .order = (enum stack_order)query_number(
            query, "sort", kind == VIEW_BY_NAME ? ORDER_EXCLUSIVE : ORDER_INCLUSIVE),
        .is_reversed = query_text(query, "reverse"),
        .top = query_top(query, is_tree                ? 0
                                : kind == VIEW_BY_NAME ? BRIEF_NAMES
                                                       : BRIEF_NEIGHBOURS),
        .min_percent =
            query_number(query, "min-percent", hides_small_branches ? BRIEF_MIN_PERCENT : 0),
        .shows_hot_path = hides_small_branches && !stack_view_is_upward(kind),
    };
}

bool query_check_stack_options(const struct query *query, GError **error)
{
    enum stack_view_kind kind = query_stack_view(query);
    const char *focus = query_text(query, "focus"), *view = stack_view_name(kind);
    if (stack_view_has_focus(kind) && (!focus || *focus == '\0'))
        return fail_usage(error, "--view %s needs --focus NAME", view);
    if (!stack_view_has_focus(kind) && focus)
        return fail_usage(error, "--view %s has no focus; to narrow it, use --include", view);
    if (!stack_view_is_tree(kind) && (query_text(query, "open") || query_text(query, "zoom")))
        return fail_usage(error, "--open and --zoom are for trees, and --view %s is a list", view);

    // Any other focus that is no pattern may yet be a name.
    g_autoptr(pattern) regex = NULL;
    if (focus && focus[0] == '@' && !pattern_new(focus, &regex, error))
        return false;
    pattern_list wanted = {0};
    bool is_sound = pattern_list_add(&wanted, query_text(query, "find") ?: "", error);
    pattern_list_deinit(&wanted);
    g_autoptr(stack_filter) filter = is_sound ? query_stack_filter(query, error) : NULL;
    return filter != NULL;
}
