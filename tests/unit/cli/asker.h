// Puts questions to an open trace as the server does, and gives the answers as JSON.
#pragma once

#include "query/query.h"

#include <jansson.h>

typedef struct asker {
    struct trace *trace;
    struct memo *memo;
    GPtrArray *answers;
} asker;

struct asker asker_begin(struct trace *trace);
struct asker asker_open(const char *path);
void asker_deinit(struct asker *asker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(asker, asker_deinit)

// `words` is "view name=value flag ...". Both of the others may be zero.
struct query *query_of(const char *words, struct memo *memo, bool is_paged);

// Asks with the memo and paging, checks that the command line's way gives the same, and returns the
// answer, which the asker owns.
json_t *ask(struct asker *asker, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Options for a random range within about `length_ms`, of which either end may be open.
const char *random_range(struct asker *asker, GRand *random, double length_ms);

// A null is 0.
double summary_number(json_t *answer, const char *name);
double rows_sum(json_t *answer, const char *column);
