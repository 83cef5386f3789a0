#include "query/heap_supply.h"

#include "analysis/heap/heap_walk_finder.h"
#include "model/selection.h"

#include <inttypes.h>

struct heap_request {
    unsigned parts;
    struct walk_place place; // unless the file is a snapshot
};

static bool heap_build(const void *input, struct trace *trace, void **value, size_t *size_bytes,
                       GError **error)
{
    const struct heap_request *request = input;
    struct heap_graph *graph = NULL;
    if (!(trace->is_heap_snapshot ? trace_read_heap(trace, request->parts, &graph, error)
                                  : heap_walk_read(trace, request->place, &graph, error)))
        return false;
    *value = graph;
    *size_bytes = heap_graph_size(graph);
    return true;
}

static bool places_build(const void *input G_GNUC_UNUSED, struct trace *trace, void **value,
                         size_t *size_bytes, GError **error)
{
    walk_places *places = *value = g_new0(walk_places, 1);
    bool is_found = heap_walks_find(trace, places, error);
    *size_bytes = places->count * sizeof *places->items;
    return is_found;
}

static void places_free(void *value)
{
    vector_deinit((walk_places *)value);
    g_free(value);
}

static const walk_places *places_recall(const struct query *query, struct trace *trace,
                                        struct result *result, GError **error)
{
    static const struct memo_kind kind = {"heap walks", places_build, places_free};
    return query_recall(query, &kind, "", NULL, trace, result, error);
}

bool query_describe_heap_walks(const struct query *query, struct trace *trace,
                               struct result *result, GError **error)
{
    const walk_places *places = places_recall(query, trace, result, error);
    if (places && places->count > 0) {
        result_add_fact(result, "heap_snapshots", "Heap snapshots", COLUMN_COUNT,
                        integer_value(places->count));
        result_add_note(result, places->count == 1
                                    ? "`perfglass heap` reads the trace's heap snapshot."
                                    : "`perfglass heap --snapshot N` reads a heap snapshot.");
    }
    return places != NULL;
}

// The last of a full collection, or else the last.
static size_t default_number(const struct walk_place *places, size_t count)
{
    size_t number = count;
    while (number > 0 && places[number - 1].is_young)
        number--;
    return number ?: count;
}

// From 1 to `count`, or else 0 and an error.
static size_t number_choose(const struct query *query, size_t by_default, size_t count,
                            GError **error)
{
    double number = query_number(query, "snapshot", (double)by_default);
    if (number >= 1 && number <= (double)count)
        return (size_t)number;
    g_autofree char *held =
        count == 1 ? g_strdup("only snapshot 1") : g_strdup_printf("snapshots 1 to %zu", count);
    error_set(error, ERROR_FAILED, "there is no snapshot %s; %s has %s",
              query_text(query, "snapshot"),
              query_text(query, "process") ? "that process" : "the file", held);
    return 0;
}

static void choice_note(struct result *result, const struct trace *trace, struct walk_place place,
                        size_t number, size_t count)
{
    const struct process *process = trace_process_of(trace, place.thread);
    g_autofree char *name = process_program_name(process);
    g_autofree char *note =
        g_strdup_printf("This is snapshot %zu of %zu, taken of %s (%" PRIu64 ") at %.3f ms.%s",
                        number, count, name, process->pid, (double)place.start_ns / NS_PER_MS,
                        count > 1 ? " --snapshot chooses another." : "");
    result_add_note(result, note);
}

// Snapshots are numbered among those of the chosen processes. Without any, `place` is left alone.
static bool place_choose(const struct query *query, struct trace *trace, struct result *result,
                         struct walk_place *place, GError **error)
{
    const walk_places *all = places_recall(query, trace, result, error);
    const bool *selected = NULL;
    if (!all || !trace_select_threads(trace, query_text(query, "process"), NULL, &result->arena,
                                      &selected, error))
        return false;
    g_autofree struct walk_place *places = g_new0(struct walk_place, all->count);
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (selected[all->items[i].thread])
            places[count++] = all->items[i];
    }
    if (count == 0) {
        result->quality.not_recorded =
            all->count > 0 ? "The trace holds heap snapshots only of other processes."
                           : "The trace holds no heap snapshot; `perfglass snapshot` takes one.";
        return true;
    }
    size_t number = number_choose(query, default_number(places, count), count, error);
    if (number == 0)
        return false;
    *place = places[number - 1];
    choice_note(result, trace, *place, number, count);
    return true;
}

char *query_heap_key(const struct query *query)
{
    return query_key(query, (const char *const[]){"snapshot", "process", NULL});
}

static void quality_fill(struct result *result, const struct heap_graph *graph)
{
    if (graph->partial_cause)
        result->quality.partial_cause = arena_text(&result->arena, graph->partial_cause);
    result->quality.is_estimated |= graph->is_sampled;
    if (graph->is_sampled)
        result_add_note(result, "The snapshot keeps only a sample of the objects, scaled by type. "
                                "The bytes of a type are exact; other figures are estimates.");
}

bool query_recall_heap(const struct query *query, struct trace *trace, unsigned parts,
                       struct result *result, const struct heap_graph **graph, GError **error)
{
    static const struct memo_kind heaps = {"heap", heap_build, (GDestroyNotify)heap_graph_free};
    *graph = NULL;
    result->is_of_heap = true;
    struct heap_request request = {query->memo ? HEAP_ALL_PARTS : parts, {NO_ID}};
    if (trace->is_heap_snapshot ? number_choose(query, 1, 1, error) == 0
                                : !place_choose(query, trace, result, &request.place, error))
        return false;
    if (!trace->is_heap_snapshot && request.place.thread == NO_ID)
        return true;
    // However the query chose it, a heap is built once.
    g_autofree char *key =
        g_strdup_printf("%" PRIu32 " %" PRId64, request.place.thread, request.place.start_ns);
    *graph = query_recall(query, &heaps, key, &request, trace, result, error);
    if (!*graph)
        return false;
    quality_fill(result, *graph);
    if (trace->is_heap_snapshot && query_text(query, "process"))
        result_add_note(result, "--process has no effect: the file is of one process.");
    if (!trace->is_heap_snapshot && (*graph)->regions.count == 0 && !(*graph)->partial_cause)
        result_add_note(result, "Generations were not recorded; the runtime's keyword 0x400000 "
                                "records them.");
    return true;
}
