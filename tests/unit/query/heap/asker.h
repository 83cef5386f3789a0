// Puts questions to a built heap as an interface would, and spells the answers.
#pragma once

#include "builders/heap_builder.h"
#include "query/query.h"

typedef struct asker {
    struct trace *trace;
    struct memo *memo; // or NULL
    VECTOR(struct earlier_trace) earlier;
    struct query *query;
    struct result *result; // of the latest question; NULL if that failed
    GError *error;         // of the latest question
    struct arena texts;
} asker;

// It owns the graphs.
struct asker asker_begin(struct heap_graph *graph, bool has_memo);
void asker_add_earlier(struct asker *asker, struct heap_graph *graph);
void asker_deinit(struct asker *asker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(asker, asker_deinit)

// "heap --view paths --fold [] --reverse". A value runs up to the next " --". False on an error.
bool ask(struct asker *asker, const char *command);

// These columns ("name bytes") of each row of the answer: "A 10; B 5". Or "error: " and its
// message.
const char *asked_rows(struct asker *asker, const char *command, const char *columns);

// Of the latest answer.
struct value answer_fact(const struct asker *asker, const char *name);
struct value answer_cell(const struct asker *asker, size_t row, const char *column);
