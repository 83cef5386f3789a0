// `heap --view referred-from` and `refs-to`: every reference into or out of a name, by name.
#include "analysis/heap/neighbours.h"
#include "query/heap_patterns.h"

enum {
    BRIEF_NEIGHBOURS = 25
};

static bool check(const struct query *query, GError **error)
{
    return *(query_text(query, "focus") ?: "") ||
           fail_usage(error, "--view %s needs --focus NAME", query_text(query, "view"));
}

// As "Cache" does for "App.dll!Shop.Cache", but not for "App.dll!Shop.CacheEntry".
static bool spells_type(const char *text, const char *name)
{
    size_t length = strlen(text), end = strlen(name);
    return length < end && g_ascii_strcasecmp(name + end - length, text) == 0 &&
           strchr(".!+", name[end - length - 1]);
}

static bool is_likelier(const struct heap_census *census, const char *text, type_name_id a,
                        type_name_id b)
{
    return (spells_type(text, type_names_text(&census->names, a)) -
                    spells_type(text, type_names_text(&census->names, b))
                ?: compare_values(census->by_name[a].metric, census->by_name[b].metric)) > 0;
}

// The very name, or else the likeliest of those that fit.
static bool find_focus(const struct heap_question *question, type_name_id *focus, GError **error)
{
    const struct heap_census *census = question->census;
    const char *text = query_text(question->query, "focus");
    if ((*focus = intern_find(&census->names.texts, bytes_of_text(text))) != NO_ID)
        return true;
    const bool *fits = heap_question_match(question, text, error);
    if (!fits)
        return false;
    size_t count = 0;
    for (type_name_id name = 0; name < type_names_count(&census->names); name++) {
        if (fits[name] && (count++ == 0 || is_likelier(census, text, name, *focus)))
            *focus = name;
    }
    if (count > 1)
        result_add_note(question->result,
                        arena_printf(&question->result->arena,
                                     "%zu names match '%s'; `--view types --type` lists them.",
                                     count, text));
    return true;
}

struct ranking {
    const struct heap_neighbour *by_name;
    const struct type_names *names;
};

// Primary ones by their bytes, and then the rest by depth and name.
static int compare_names(const void *left, const void *right, void *state)
{
    const struct ranking *ranking = state;
    type_name_id a = *(const type_name_id *)left, b = *(const type_name_id *)right;
    const struct heap_neighbour *x = &ranking->by_name[a], *y = &ranking->by_name[b];
    return compare_values(y->is_primary, x->is_primary)
               ?: compare_values(y->amount.metric, x->amount.metric)
               ?: compare_values(x->least_depth, y->least_depth)
               ?: strcmp(type_names_text(ranking->names, a), type_names_text(ranking->names, b));
}

static void add_row(const struct heap_question *question, type_name_id name,
                    const struct heap_neighbour *row, double focus_bytes)
{
    result_add_row(question->result, text_value(type_names_text(&question->census->names, name)),
                   (struct value){VALUE_BOOLEAN, .integer = row->is_primary},
                   row->is_primary ? number_value(100 * row->amount.metric / focus_bytes)
                                   : UNDEFINED,
                   row->is_primary ? number_value(row->amount.metric) : UNDEFINED,
                   row->is_primary ? number_value(row->amount.count) : UNDEFINED,
                   integer_value(row->references), integer_value(row->primary_references),
                   row->least_depth != NO_ID ? integer_value(row->least_depth) : UNDEFINED,
                   text_value(heap_census_frame(question->census, name)));
}

static void add_rows(const struct heap_question *question, const struct heap_neighbour *by_name,
                     double focus_bytes)
{
    static const struct column columns[] = {
        {"name", "Name", COLUMN_FRAME},
        {"primary", "Primary", COLUMN_FIELD},
        {"percent", "%", COLUMN_PERCENT, 2},
        {"bytes", "Bytes", COLUMN_BYTES},
        {"count", "Objects", COLUMN_COUNT, 3},
        {"references", "Refs", COLUMN_COUNT},
        {"primary_references", NULL, COLUMN_COUNT},
        {"min_depth", "Min depth", COLUMN_ID, 1},
        {"frame", NULL, COLUMN_TEXT},
    };
    result_add_columns(question->result, columns, G_N_ELEMENTS(columns));
    question->result->main_column = result_column(question->result, "name");
    const struct type_names *names = &question->census->names;
    g_autofree type_name_id *ranked = g_new(type_name_id, type_names_count(names));
    size_t count = 0;
    for (type_name_id name = 0; name < type_names_count(names); name++) {
        if (by_name[name].is_primary || by_name[name].references > 0)
            ranked[count++] = name;
    }
    qsort_r(ranked, count, sizeof *ranked, compare_names, &(struct ranking){by_name, names});
    for (size_t i = 0; i < count; i++)
        add_row(question, ranked[i], &by_name[ranked[i]], focus_bytes);
}

static bool answer(const struct heap_question *asked, enum neighbour_side side, GError **error)
{
    const struct heap_tree *tree = heap_question_spanning_tree(asked, error);
    const struct heap_charges *charges = tree ? heap_question_charges(asked, tree, error) : NULL;
    if (!charges)
        return false;
    struct heap_question question = *asked;
    const struct heap_census *census = question.census = charges->census;
    type_name_id focus = 0;
    g_autofree struct heap_neighbour *by_name =
        g_new(struct heap_neighbour, type_names_count(&census->names));
    if (!find_focus(&question, &focus, error) ||
        !heap_neighbours_find(question.graph, tree, charges, focus, side, question.trace->watch,
                              by_name, error))
        return false;
    double inclusive = 0;
    for (type_name_id name = 0; name < type_names_count(&census->names); name++)
        inclusive += by_name[name].amount.metric;
    const struct fact facts[] = {
        {{"focus", "Focus", COLUMN_FRAME}, text_value(type_names_text(&census->names, focus))},
        {{"focus_count", "Its objects", COLUMN_COUNT}, number_value(census->by_name[focus].count)},
        {{"focus_bytes", "Their size", COLUMN_BYTES}, number_value(census->by_name[focus].metric)},
        {{"focus_inclusive", "With all below", COLUMN_BYTES}, number_value(inclusive)},
    };
    result_add_facts(question.result, facts, G_N_ELEMENTS(facts), true);
    add_rows(&question, by_name, inclusive);
    return query_arrange_rows(question.query, question.result, "bytes", BRIEF_NEIGHBOURS, error);
}

static bool answer_referred_from(const struct heap_question *question, GError **error)
{
    return answer(question, REFERRED_FROM, error);
}

static bool answer_refs_to(const struct heap_question *question, GError **error)
{
    return answer(question, REFS_TO, error);
}

static const char *const options[] = {"focus", "priority", PATTERN_OPTIONS, SORT_OPTIONS, NULL};

const struct heap_table heap_referred_from_table = {
    {"referred-from", "all that refers to --focus; its holders in paths first"},
    "Referred from",
    options,
    HEAP_EDGES,
    check,
    answer_referred_from,
};

const struct heap_table heap_refs_to_table = {
    {"refs-to", "all that --focus refers to; what it holds in paths first"},
    "Refs to",
    options,
    HEAP_EDGES,
    check,
    answer_refs_to,
};
