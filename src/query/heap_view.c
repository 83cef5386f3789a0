// The `heap` view: what a heap snapshot holds, and what holds it.
#include "query/heap_view.h"

#include "analysis/heap/priorities.h"
#include "query/heap_patterns.h"
#include "query/heap_supply.h"
#include "query/short_name.h"
#include "query/source_choice.h"
#include "query/stack_options.h"

extern const struct heap_table heap_types_table, heap_paths_table, heap_referred_from_table,
    heap_refs_to_table, heap_retained_table, heap_suspects_table, heap_roots_table,
    heap_objects_table, heap_referrers_table, heap_references_table;

// The first is the default.
static const struct heap_table *const tables[] = {
    &heap_types_table,     &heap_paths_table,      &heap_referred_from_table, &heap_refs_to_table,
    &heap_retained_table,  &heap_suspects_table,   &heap_roots_table,         &heap_objects_table,
    &heap_referrers_table, &heap_references_table,
};

static struct choice table_choice(size_t index)
{
    return index < G_N_ELEMENTS(tables) ? tables[index]->choice : (struct choice){NULL};
}

static const struct heap_table *table_of(const struct query *query)
{
    return tables[(size_t)query_number(query, "view", 0)];
}

const char *heap_generation_name(enum heap_generation generation)
{
    static const char *const names[] = {"gen0", "gen1", "gen2", "large", "pinned", NULL};
    return names[generation];
}

static struct choice generation_choice(size_t index)
{
    return (struct choice){heap_generation_name((enum heap_generation)index)};
}

static bool check_option(const struct heap_table *table, const char *name, GError **error)
{
    static const char *const always[] = {"view", "top", "process", "snapshot", NULL};
    if (g_strv_contains(always, name) || g_strv_contains(table->options, name))
        return true;
    g_autoptr(GString) others = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (g_strv_contains(tables[i]->options, name))
            g_string_append_printf(others, ", %s", tables[i]->choice.name);
    }
    return fail_usage(error, "--view %s has no use for --%s; it goes with %s", table->choice.name,
                      name, others->str + 2);
}

static bool check(const struct query *query, GError **error)
{
    const struct heap_table *table = table_of(query);
    for (size_t i = 0; i < query->arguments.count; i++) {
        if (!check_option(table, query->arguments.items[i].parameter->name, error))
            return false;
    }
    g_autoptr(stack_filter) filter = query_stack_filter(query, error);
    g_auto(priority_rules) rules = {0};
    return filter && priority_rules_init(&rules, query_text(query, "priority"), error) &&
           (!table->check || table->check(query, error));
}

// Only a shortened name that could be nothing else, so that a pattern never loses a match.
static bool choose_shortened(const struct type_names *names, const char *text, bool *is_chosen)
{
    for (type_name_id name = 0; name < type_names_count(names); name++)
        is_chosen[name] = short_name_stands_for(text, type_names_text(names, name));
    return memchr(is_chosen, true, type_names_count(names));
}

bool heap_choose_types(const struct type_names *names, const char *text, struct watch *watch,
                       bool *is_chosen, GError **error)
{
    return type_names_choose(names, text, watch, is_chosen, error) &&
           (memchr(is_chosen, true, type_names_count(names)) ||
            choose_shortened(names, text, is_chosen) ||
            fail_with(error, "no type in the heap matches '%s'", text));
}

static bool choose_by_frame(const struct heap_census *census, const char *text, bool *is_chosen)
{
    for (type_name_id name = 0; name < type_names_count(&census->names); name++)
        is_chosen[name] = strcmp(text, heap_census_frame(census, name)) == 0;
    return memchr(is_chosen, true, type_names_count(&census->names));
}

const bool *heap_question_match(const struct heap_question *question, const char *text,
                                GError **error)
{
    const struct type_names *names = &question->census->names;
    bool *is_chosen = arena_new(&question->result->arena, bool, type_names_count(names) + 1);
    bool is_frame = intern_find(&names->texts, bytes_of_text(text)) == NO_ID &&
                    choose_by_frame(question->census, text, is_chosen);
    return is_frame || heap_choose_types(names, text, question->trace->watch, is_chosen, error)
               ? is_chosen
               : NULL;
}

bool heap_question_types(const struct heap_question *question, const bool **is_chosen,
                         GError **error)
{
    const char *text = query_text(question->query, "type");
    *is_chosen = NULL;
    if (!text)
        return true;
    result_add_fact(question->result, "type", "Type", COLUMN_TEXT, text_value(text));
    return (*is_chosen = heap_question_match(question, text, error)) != NULL;
}

static bool census_build(const void *input, struct trace *trace G_GNUC_UNUSED, void **value,
                         size_t *size_bytes, GError **error G_GNUC_UNUSED)
{
    const struct heap_question *question = input;
    *value = heap_census_new(question->graph, table_of(question->query)->has_buckets);
    *size_bytes = heap_census_size(*value);
    return true;
}

static void add_facts(const struct heap_question *question)
{
    struct amount whole = question->graph ? question->census->whole : (struct amount){0};
    const struct fact facts[] = {
        {{"objects", "Objects", COLUMN_COUNT}, number_value(whole.count)},
        {{"bytes", "Heap", COLUMN_BYTES}, number_value(whole.metric)},
        {{"nodes", NULL, COLUMN_COUNT},
         integer_value(question->graph ? heap_node_count(question->graph) : 0)},
    };
    result_add_facts(question->result, facts, G_N_ELEMENTS(facts), question->graph);
    const struct heap_graph *graph = question->graph ?: &(struct heap_graph){0};
    const struct fact origin[] = {
        {{"pid", NULL, COLUMN_ID}, graph->pid ? integer_value(graph->pid) : NOT_RECORDED},
        {{"process_name", NULL, COLUMN_TEXT}, text_value(graph->process_name)},
        {{"taken_at", NULL, COLUMN_TEXT}, text_value(graph->taken_at)},
        {{"tool", NULL, COLUMN_TEXT},
         text_value(question->trace->is_heap_snapshot ? graph->tool : "perfglass")},
    };
    result_add_facts(question->result, origin, G_N_ELEMENTS(origin), true);
}

static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    static const struct memo_kind censuses = {"census", census_build,
                                              (GDestroyNotify)heap_census_free};
    const struct heap_table *table = table_of(query);
    struct heap_question question = {query, trace, result};
    unsigned parts = table->parts | (query_has_patterns(query) ? HEAP_EDGES : 0);
    if (!query_recall_heap(query, trace, parts, result, &question.graph, error))
        return false;
    g_autofree char *heap = query_heap_key(query);
    g_autofree char *key = g_strconcat(table->has_buckets ? "buckets " : "", heap, NULL);
    if (question.graph &&
        !(question.census = query_recall(query, &censuses, key, &question, trace, result, error)))
        return false;
    result->title = table->title;
    add_facts(&question);
    heap_note_patterns(query, result);
    return !question.graph || table->answer(&question, error);
}

const struct view heap_view = {
    .name = "heap",
    .summary = "What a heap snapshot holds, and what keeps it alive",
    .details = "A type's NAME is as a row shows it, or else a pattern. An object's ID is in the\n"
               "'id' column, or is its address as 0x....\n"
               "An object retains itself and all that the roots hold only by way of it. A\n"
               "type retains what any one of its objects does, with each byte counted once.\n"
               "'perfglass stacks --help' describes patterns, and the options from --preset to\n"
               "--patterns. They see a type as paths names it: 'MODULE!List<String>'.\n"
               "PerfView's defaults are much like --preset framework --exclude 'not reachable'\n"
               "--fold '[];mscorlib!String'; on .NET Core, strings are 'CoreLib!String'.\n"
               "Of an object's referrers, paths takes the one of highest priority: its type's,\n"
               "plus a tenth of its holder's. Types have 0, and local variables -1000.\n",
    .parameters =
        (const struct parameter[]){
            {"view", PARAMETER_CHOICE, "VIEW", "What to show; types by default", table_choice},
            {"type", PARAMETER_TEXT, "NAME", "Only these types"},
            {"generation", PARAMETER_CHOICE, "GEN", "Only this generation", generation_choice},
            {"object", PARAMETER_TEXT, "ID", "The object to start from"},
            {"as", PARAMETER_CHOICE, "FORM", "How to show paths; by-name by default",
             stack_view_choice},
            {"focus", PARAMETER_TEXT, "NAME", "A name, as shown or as a pattern"},
            PRIORITY_PARAMETER,
            SNAPSHOT_PARAMETER,
            SORT_PARAMETERS,
            PATTERN_PARAMETERS,
            ROW_PARAMETERS,
            {NULL},
        },
    .check = check,
    .run = run,
    .is_of_heaps = true,
};
