// The tables of the `heap` view, which its --view chooses from. A new one is a file that defines a
// `struct heap_table`, and a row in heap_view.c.
#pragma once

#include "analysis/heap/census.h"
#include "query/common.h"

// The result holds the graph and the census.
struct heap_question {
    const struct query *query;
    struct trace *trace;
    struct result *result;
    const struct heap_graph *graph;
    const struct heap_census *census;
};

// For `options`.
#define SORT_OPTIONS "sort", "reverse"
#define PATTERN_OPTIONS "preset", "group", "fold", "include", "exclude"

struct heap_table {
    struct choice choice;
    const char *title;
    // Those that it has a use for, beyond view, top, process and snapshot. Ends with NULL.
    const char *const *options;
    unsigned parts; // the heap_parts that it needs; a pattern option adds HEAP_EDGES

    // Refuses what else is wrong whatever the heap. May be NULL.
    bool (*check)(const struct query *query, GError **error);
    // Called if there is a heap, once the result has its title and the facts of the whole.
    bool (*answer)(const struct heap_question *question, GError **error);
    bool has_buckets; // its census keeps a type's buckets apart, as the file does
};

// `text` is a name, a name as text output shortens it, or else a pattern. It fails if none fits.
bool heap_choose_types(const struct type_names *names, const char *text, struct watch *watch,
                       bool *is_chosen, GError **error);

// The same for the census's names, whose frames are names for them too. The flags are in the
// result's arena. NULL on failure.
const bool *heap_question_match(const struct heap_question *question, const char *text,
                                GError **error);

// The same for --type, which it adds to the summary. `is_chosen` is NULL if there is none.
bool heap_question_types(const struct heap_question *question, const bool **is_chosen,
                         GError **error);

// "gen0", "large"; NULL for HEAP_GENERATION_UNKNOWN.
const char *heap_generation_name(enum heap_generation generation);
