// `heap --view objects`, `referrers` and `references`: lists of single objects, for browsing.
#include "base/large_array.h"
#include "base/radix_sort.h"
#include "query/heap_holding.h"
#include "query/ranking.h"

enum {
    BRIEF_OBJECTS = 25,
    LOOKAHEAD = 48,
};

enum object_column {
    ID,
    ADDRESS,
    NAME,
    GENERATION,
    BYTES,
    RETAINED,
    HOLDS, // only in a list of references or referrers
    COLUMN_TOTAL,
};

static const struct column columns[COLUMN_TOTAL] = {
    {"id", "Id", COLUMN_ID},
    {"address", "Address", COLUMN_ID, 2},
    {"name", "Type", COLUMN_FRAME},
    {"generation", "Gen", COLUMN_TEXT, 3},
    {"bytes", "Bytes", COLUMN_BYTES, 1},
    {"retained_bytes", "Retained", COLUMN_BYTES},
    {"holds", "Holds", COLUMN_TEXT, 1},
};

struct object_rows {
    const struct heap_graph *graph;
    const struct type_names *names;
    const struct heap_holds *holds;
    const struct dominator_tree *tree;
    uint64_t *listed;  // a bit set of nodes
    uint64_t *holding; // those of them whose reference holds; NULL in a list without references

    enum object_column order;
    uint64_t flip;        // all ones if larger keys come first
    uint32_t *name_ranks; // by name, when the order is by name
    struct ranking *ranking;
};

static void rows_free(void *state)
{
    struct object_rows *rows = state;
    ranking_free(rows->ranking);
    g_free(rows->listed);
    g_free(rows->holding);
    g_free(rows->name_ranks);
    g_free(rows);
}

static uint64_t address_of(const struct heap_graph *graph, heap_node_id node)
{
    return graph->addresses.count > 0 ? graph->addresses.items[node] : 0;
}

static enum heap_generation generation_of(const struct heap_graph *graph, heap_node_id node)
{
    return heap_generation_at(graph, address_of(graph, node), &(size_t){0});
}

// Fills the columns before HOLDS.
static void describe(const struct object_rows *rows, heap_node_id node, struct value *values)
{
    uint64_t address = address_of(rows->graph, node);
    const char *generation = heap_generation_name(generation_of(rows->graph, node));
    values[ID] = integer_value(node);
    values[ADDRESS] = address ? (struct value){VALUE_HEX, .integer = address} : UNDEFINED;
    values[NAME] = text_value(type_names_node_text(rows->names, rows->graph, node));
    values[GENERATION] = generation ? text_value(generation) : UNDEFINED;
    values[BYTES] = integer_value(heap_node_size(rows->graph, node));
    values[RETAINED] = number_value(dominator_tree_retained(rows->tree, node));
}

static void read_row(const void *state, size_t row, struct value *values)
{
    const struct object_rows *rows = state;
    heap_node_id node = ranking_at(rows->ranking, row);
    describe(rows, node, values);
    if (rows->holding)
        values[HOLDS] = (struct value){VALUE_BOOLEAN, .integer = bit_set_has(rows->holding, node)};
}

static uint64_t key_of(const struct object_rows *rows, heap_node_id node)
{
    switch (rows->order) {
    case ADDRESS:
        return address_of(rows->graph, node);
    case NAME:
        return rows->name_ranks[type_name_of_node(rows->names, rows->graph, node)];
    case GENERATION:
        return generation_of(rows->graph, node);
    case BYTES:
        return heap_node_size(rows->graph, node);
    case RETAINED:
        return radix_key_of(dominator_tree_retained(rows->tree, node));
    case HOLDS:
        return bit_set_has(rows->holding, node);
    default:
        return node;
    }
}

static void keys_of(const void *state, const heap_node_id *nodes, size_t count, uint64_t *keys)
{
    const struct object_rows *rows = state;
    for (size_t i = 0; i < count; i++) {
        if (rows->order == RETAINED && i + LOOKAHEAD < count)
            __builtin_prefetch(&rows->tree->retained[rows->tree->places[nodes[i + LOOKAHEAD]]]);
        keys[i] = key_of(rows, nodes[i]) ^ rows->flip;
    }
}

static int name_compare(const void *a, const void *b, void *names)
{
    return value_compare(text_value(type_names_text(names, *(const type_name_id *)a)),
                         text_value(type_names_text(names, *(const type_name_id *)b)));
}

static uint32_t *rank_names(const struct type_names *names)
{
    uint32_t count = type_names_count(names), *ranks = g_new(uint32_t, count);
    g_autofree type_name_id *order = g_new(type_name_id, count);
    for (type_name_id name = 0; name < count; name++)
        order[name] = name;
    qsort_r(order, count, sizeof *order, name_compare, (void *)names);
    for (uint32_t rank = 0; rank < count; rank++)
        ranks[order[rank]] = rank;
    return ranks;
}

// The result owns what this gives; NULL on failure.
static struct object_rows *rows_begin(const struct heap_question *question, GError **error)
{
    struct object_rows *rows = g_new(struct object_rows, 1);
    *rows = (struct object_rows){question->graph, &question->census->names,
                                 .listed = bit_set_new(heap_node_count(question->graph))};
    question->result->state = rows;
    question->result->free_state = rows_free;
    rows->holds = heap_recall_holds(question, error);
    rows->tree = rows->holds ? heap_recall_dominators(question, rows->holds, error) : NULL;
    return rows->tree ? rows : NULL;
}

static bool rows_finish(const struct heap_question *question, struct object_rows *rows,
                        GError **error)
{
    struct result *result = question->result;
    result_add_columns(result, columns, rows->holding ? COLUMN_TOTAL : HOLDS);
    result->main_column = NAME;
    size_t column = 0, limit = heap_node_count(rows->graph);
    if (!query_sort_column(question->query, result, "retained_bytes", &column, error))
        return false;
    rows->order = (enum object_column)column;
    bool descends = rows->order == BYTES || rows->order == RETAINED;
    rows->flip = descends != (query_text(question->query, "reverse") != NULL) ? UINT64_MAX : 0;
    if (rows->order == NAME)
        rows->name_ranks = rank_names(rows->names);
    size_t count = bit_set_count(rows->listed, limit);
    heap_node_id *nodes = large_array_new(heap_node_id, count);
    bit_set_list(rows->listed, limit, nodes);
    rows->ranking = ranking_new(nodes, count, keys_of, rows);
    result->read_row = read_row;
    result->state_bytes = 2 * count * sizeof *nodes + limit / 4;
    result_set_row_count(result, count, query_top(question->query, BRIEF_OBJECTS));
    return true;
}

static bool answer_objects(const struct heap_question *question, GError **error)
{
    const bool *is_chosen = NULL;
    struct object_rows *rows = NULL;
    if (!heap_question_types(question, &is_chosen, error) || !(rows = rows_begin(question, error)))
        return false;
    const struct heap_graph *graph = rows->graph;
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        if (is_chosen ? is_chosen[type_name_of_node(rows->names, graph, node)]
                      : heap_node_amount(graph, node).count > 0)
            bit_set_add(rows->listed, node);
    }
    return rows_finish(question, rows, error);
}

static void add_object_facts(struct result *result, const struct object_rows *rows,
                             heap_node_id node)
{
    struct value values[COLUMN_TOTAL];
    describe(rows, node, values);
    heap_place dominator = dominator_tree_parent(rows->tree, rows->tree->places[node]);
    const struct fact facts[] = {
        {{"id", "Object", COLUMN_ID}, values[ID]},
        {columns[ADDRESS], values[ADDRESS]},
        {columns[NAME], values[NAME]},
        {columns[GENERATION], values[GENERATION]},
        {{"own_bytes", "Size", COLUMN_BYTES}, values[BYTES]},
        {columns[RETAINED], values[RETAINED]},
        {{"dominator", "Retained by", COLUMN_ID},
         dominator == NO_ID ? UNDEFINED : integer_value(rows->tree->nodes[dominator])},
        {{"dominator_name", "Which is", COLUMN_FRAME},
         dominator == NO_ID ? UNDEFINED
                            : text_value(type_names_node_text(rows->names, rows->graph,
                                                              rows->tree->nodes[dominator]))},
    };
    result_add_facts(result, facts, G_N_ELEMENTS(facts), true);
    if (!dominator_tree_reaches(rows->tree, node))
        result_add_note(result, "No root holds this object.");
}

static void list_neighbour(struct object_rows *rows, heap_node_id neighbour, uint32_t edge)
{
    bit_set_add(rows->listed, neighbour);
    if (heap_edge_holds(rows->holds, edge))
        bit_set_add(rows->holding, neighbour);
}

static void list_references(struct object_rows *rows, heap_node_id node)
{
    HEAP_EACH_EDGE (edge, rows->graph, node)
        list_neighbour(rows, rows->graph->edges.items[edge], edge);
}

// Reading every reference takes a millisecond for each few million, and needs no index.
static void list_referrers(struct object_rows *rows, heap_node_id node)
{
    const struct heap_graph *graph = rows->graph;
    heap_node_id source = 0;
    for (uint32_t edge = 0; edge < graph->edges.count; edge++) {
        if (graph->edges.items[edge] != node)
            continue;
        while (heap_edges_end(graph, source) <= edge)
            source++;
        list_neighbour(rows, source, edge);
    }
}

static bool answer_neighbours(const struct heap_question *question,
                              void (*list)(struct object_rows *, heap_node_id), GError **error)
{
    heap_node_id node = 0;
    struct object_rows *rows = NULL;
    if (!heap_question_object(question, &node, error) || !(rows = rows_begin(question, error)))
        return false;
    uint32_t limit = heap_node_count(rows->graph);
    add_object_facts(question->result, rows, node);
    rows->holding = bit_set_new(limit);
    list(rows, node);
    if (bit_set_count(rows->holding, limit) < bit_set_count(rows->listed, limit))
        result_add_note(
            question->result,
            "A reference that does not hold comes by way of a weak or dependent handle, "
            "or is a static field seen again in the runtime's array of statics.");
    return rows_finish(question, rows, error);
}

static bool answer_references(const struct heap_question *question, GError **error)
{
    return answer_neighbours(question, list_references, error);
}

static bool answer_referrers(const struct heap_question *question, GError **error)
{
    return answer_neighbours(question, list_referrers, error);
}

static bool check_referrers(const struct query *query, GError **error)
{
    return query_text(query, "object") ? heap_check_object(query, error)
                                       : fail_usage(error, "--view referrers needs --object");
}

const struct heap_table heap_objects_table = {
    {"objects", "single objects, those that retain most first"},
    "Objects",
    (const char *const[]){"type", SORT_OPTIONS, NULL},
    HEAP_ALL_PARTS,
    .answer = answer_objects,
};

const struct heap_table heap_referrers_table = {
    {"referrers", "what refers to an --object"},
    "Referrers",
    (const char *const[]){"object", SORT_OPTIONS, NULL},
    HEAP_ALL_PARTS,
    check_referrers,
    answer_referrers,
};

const struct heap_table heap_references_table = {
    {"references", "what an --object refers to; the top root by default"},
    "References",
    (const char *const[]){"object", SORT_OPTIONS, NULL},
    HEAP_ALL_PARTS,
    heap_check_object,
    answer_references,
};
