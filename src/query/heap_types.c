// `heap --view types`: the objects and bytes of each type, and the generations that they are in.
#include "query/heap_view.h"

enum {
    BRIEF_TYPES = 25,
    GENERATION_COUNT = HEAP_GENERATION_UNKNOWN,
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
static void sum_generations(const struct heap_question *question, enum heap_generation wanted,
                            struct type_row *rows)
{
    const struct heap_graph *graph = question->graph;
    size_t hint = 0;
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        enum heap_generation generation =
            heap_generation_at(graph, graph->addresses.items[node], &hint);
        if (wanted != HEAP_GENERATION_UNKNOWN && generation != wanted)
            continue;
        struct type_row *row = &rows[type_name_of_node(&question->census->names, graph, node)];
        struct amount amount = heap_node_amount(graph, node);
        amount_add(&row->amount, amount, 1);
        row->generation_bytes[generation] += amount.metric;
    }
}

static void add_columns(struct result *result, bool has_generations)
{
    static const struct column columns[] = {
        {"name", "Type", COLUMN_FRAME},
        {"percent", "%", COLUMN_PERCENT},
        {"bytes", "Bytes", COLUMN_BYTES},
        {"count", "Objects", COLUMN_COUNT},
        {"gen0_bytes", "Gen 0", COLUMN_BYTES, 2},
        {"gen1_bytes", "Gen 1", COLUMN_BYTES, 2},
        {"gen2_bytes", "Gen 2", COLUMN_BYTES, 1},
        {"large_bytes", "Large", COLUMN_BYTES, 1},
        {"pinned_bytes", "Pinned", COLUMN_BYTES, 3},
    };
    result_add_columns(result, columns,
                       G_N_ELEMENTS(columns) - (has_generations ? 0 : GENERATION_COUNT));
    result->main_column = result_column(result, "name");
}

static void add_row(const struct heap_question *question, const char *name,
                    const struct type_row *row)
{
    struct value values[4 + GENERATION_COUNT] = {
        text_value(name), number_value(100 * row->amount.metric / question->census->whole.metric),
        number_value(row->amount.metric), number_value(row->amount.count)};
    for (size_t i = 0; i < GENERATION_COUNT; i++)
        values[4 + i] = number_value(row->generation_bytes[i]);
    result_add_values(question->result, values, question->result->columns.count);
}

static bool answer(const struct heap_question *question, GError **error)
{
    const struct query *query = question->query;
    const struct heap_census *census = question->census;
    const bool *is_chosen = NULL;
    if (!heap_question_types(question, &is_chosen, error))
        return false;
    g_autofree struct type_row *rows = g_new0(struct type_row, type_names_count(&census->names));
    if (has_generations(question->graph))
        sum_generations(
            question,
            (enum heap_generation)query_number(query, "generation", HEAP_GENERATION_UNKNOWN), rows);
    else if (query_text(query, "generation"))
        return fail_with(error, "the snapshot does not say which generation an object is in");
    add_columns(question->result, has_generations(question->graph));
    for (type_name_id name = 0; name < type_names_count(&census->names); name++) {
        if (!has_generations(question->graph))
            rows[name].amount = census->by_name[name];
        if (rows[name].amount.count > 0 && (!is_chosen || is_chosen[name]))
            add_row(question, type_names_text(&census->names, name), &rows[name]);
    }
    return query_arrange_rows(query, question->result, "bytes", BRIEF_TYPES, error);
}

const struct heap_table heap_types_table = {
    {"types", "objects and bytes by type"},
    "Heap by type",
    (const char *const[]){"type", "generation", SORT_OPTIONS, NULL},
    HEAP_ADDRESSES,
    .answer = answer,
};
