// `heap --view types`: the objects and bytes of each type, and the generations that they are in.
// With patterns, they are the exclusive figures of `paths`.
#include "query/heap_patterns.h"
#include "query/stack_options.h"

enum {
    BRIEF_TYPES = 25,
    GENERATION_COUNT = HEAP_GENERATION_UNKNOWN,
    PLAIN_COLUMN_COUNT = 5,
};

struct type_row {
    struct amount amount;
    double generation_bytes[GENERATION_COUNT + 1];
};

static bool has_generations(const struct heap_graph *graph)
{
    return graph->regions.count > 0 && graph->addresses.count > 0;
}

// `wanted` is HEAP_GENERATION_UNKNOWN for all.
static void row_add(struct type_row *row, struct amount amount, enum heap_generation generation,
                    enum heap_generation wanted)
{
    if (wanted != HEAP_GENERATION_UNKNOWN && generation != wanted)
        return;
    amount_add(&row->amount, amount, 1);
    row->generation_bytes[generation] += amount.metric;
}

static void sum_charges(const struct heap_graph *graph, const struct heap_charges *charges,
                        enum heap_generation wanted, struct type_row *rows)
{
    size_t hint = 0;
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        if (heap_charge_of(charges, node)->is_kept)
            row_add(&rows[heap_charge_of(charges, node)->name], heap_node_amount(graph, node),
                    heap_generation_at(graph, graph->addresses.items[node], &hint), wanted);
    }
}

static void sum_types(const struct heap_graph *graph, const struct type_names *names,
                      enum heap_generation wanted, struct type_row *rows)
{
    size_t count = graph->types.count * (GENERATION_COUNT + 1), hint = 0;
    g_autofree struct type_tally *tallies = g_new0(struct type_tally, count);
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        size_t generation = heap_generation_at(graph, graph->addresses.items[node], &hint);
        type_tally_add(&tallies[generation * graph->types.count + graph->node_types.items[node]],
                       heap_node_size(graph, node));
    }
    for (size_t i = 0; i < count; i++) {
        size_t type = i % graph->types.count;
        row_add(&rows[names->by_type[type]],
                type_tally_amount(tallies[i], &graph->types.items[type]),
                (enum heap_generation)(i / graph->types.count), wanted);
    }
}

// A person is shown only the generations that some row has bytes in.
static void add_columns(const struct heap_question *question, const struct type_row *sum)
{
    static const struct column columns[PLAIN_COLUMN_COUNT + GENERATION_COUNT] = {
        {"name", "Type", COLUMN_FRAME},
        {"percent", "%", COLUMN_PERCENT},
        {"bytes", "Bytes", COLUMN_BYTES},
        {"count", "Objects", COLUMN_COUNT},
        {"frame", NULL, COLUMN_TEXT},
        {"gen0_bytes", "Gen 0", COLUMN_BYTES, 1},
        {"gen1_bytes", "Gen 1", COLUMN_BYTES, 1},
        {"gen2_bytes", "Gen 2", COLUMN_BYTES, 1},
        {"large_bytes", "Large", COLUMN_BYTES, 1},
        {"pinned_bytes", "Pinned", COLUMN_BYTES, 1},
    };
    struct result *result = question->result;
    result_add_columns(result, columns, PLAIN_COLUMN_COUNT);
    for (size_t i = 0; i < GENERATION_COUNT && has_generations(question->graph); i++) {
        struct column column = columns[PLAIN_COLUMN_COUNT + i];
        column.title = sum->generation_bytes[i] > 0 ? column.title : NULL;
        result_add_columns(result, &column, 1);
    }
    result->main_column = result_column(result, "name");
}

static void add_row(const struct heap_question *question, type_name_id name,
                    const struct type_row *row)
{
    const struct heap_census *census = question->census;
    struct value values[PLAIN_COLUMN_COUNT + GENERATION_COUNT] = {
        text_value(type_names_text(&census->names, name)),
        number_value(100 * row->amount.metric / census->whole.metric),
        number_value(row->amount.metric),
        number_value(row->amount.count),
        text_value(heap_census_frame(census, name)),
    };
    for (size_t i = 0; i < GENERATION_COUNT; i++)
        values[PLAIN_COLUMN_COUNT + i] = number_value(row->generation_bytes[i]);
    result_add_values(question->result, values, question->result->columns.count);
}

// The sum of the rows, which a person is told where it is not the whole heap.
static void add_facts(const struct heap_question *question, const struct type_row *sum,
                      bool is_whole)
{
    struct result *result = question->result;
    const char *generation = query_text(question->query, "generation");
    if (generation)
        result_add_fact(result, "generation", "Generation", COLUMN_TEXT, text_value(generation));
    result_add_fact(result, "selected_objects", is_whole ? NULL : "Selected objects", COLUMN_COUNT,
                    number_value(sum->amount.count));
    result_add_fact(result, "selected_bytes", is_whole ? NULL : "Selected", COLUMN_BYTES,
                    number_value(sum->amount.metric));
    for (size_t i = 0; i < GENERATION_COUNT && has_generations(question->graph); i++) {
        const struct column *column = &result->columns.items[PLAIN_COLUMN_COUNT + i];
        result_add_fact(result, column->name, generation ? NULL : column->title, COLUMN_BYTES,
                        number_value(sum->generation_bytes[i]));
    }
}

// `charges` is NULL without patterns.
static bool list(const struct heap_question *question, const struct heap_charges *charges,
                 GError **error)
{
    const struct query *query = question->query;
    uint32_t count = type_names_count(&question->census->names);
    const bool *is_chosen = NULL;
    if (!heap_question_types(question, &is_chosen, error))
        return false;
    g_autofree struct type_row *rows = g_new0(struct type_row, count);
    enum heap_generation wanted =
        (enum heap_generation)query_number(query, "generation", HEAP_GENERATION_UNKNOWN);
    if (has_generations(question->graph) && charges)
        sum_charges(question->graph, charges, wanted, rows);
    else if (has_generations(question->graph))
        sum_types(question->graph, &question->census->names, wanted, rows);
    struct type_row sum = {0};
    for (type_name_id name = 0; name < count; name++) {
        if (is_chosen && !is_chosen[name])
            rows[name] = (struct type_row){0};
        else if (!has_generations(question->graph))
            rows[name].amount = question->census->by_name[name];
        amount_add(&sum.amount, rows[name].amount, 1);
        for (size_t i = 0; i < GENERATION_COUNT; i++)
            sum.generation_bytes[i] += rows[name].generation_bytes[i];
    }
    add_columns(question, &sum);
    add_facts(question, &sum,
              !is_chosen && !query_text(query, "generation") && !query_text(query, "include") &&
                  !query_text(query, "exclude"));
    for (type_name_id name = 0; name < count; name++) {
        if (rows[name].amount.count > 0)
            add_row(question, name, &rows[name]);
    }
    if (question->result->row_count == 0)
        result_add_note(question->result, "The options leave no objects.");
    return query_arrange_rows(query, question->result, "bytes", BRIEF_TYPES, error);
}

static bool answer(const struct heap_question *question, GError **error)
{
    if (query_text(question->query, "generation") && !has_generations(question->graph))
        return fail_with(error, "the snapshot does not say which generation an object is in");
    if (!query_has_patterns(question->query))
        return list(question, NULL, error);
    const struct heap_tree *tree = heap_question_spanning_tree(question, error);
    const struct heap_charges *charges = tree ? heap_question_charges(question, tree, error) : NULL;
    if (!charges)
        return false;
    struct heap_question charged = *question;
    charged.census = charges->census;
    return list(&charged, charges, error);
}

static bool check(const struct query *query, GError **error)
{
    return !query_text(query, "priority") || query_has_patterns(query) ||
           fail_usage(error, "--priority changes the types' figures only with a pattern option, "
                             "such as --fold or --include");
}

const struct heap_table heap_types_table = {
    {"types", "objects and bytes by type"},
    "Heap by type",
    (const char *const[]){"type", "generation", "priority", PATTERN_OPTIONS, SORT_OPTIONS, NULL},
    HEAP_ADDRESSES,
    check,
    answer,
    .has_buckets = true,
};
