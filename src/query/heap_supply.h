// The heap that a query asks about, and what is worked out from it, each from the query's memo.
#pragma once

#include "model/heap_graph.h"
#include "query/common.h"

#define SNAPSHOT_PARAMETER                                                                         \
    {                                                                                              \
        "snapshot", PARAMETER_COUNT, "N", "Which of a trace's snapshots; by default the last"      \
    }

// The file's own graph, or the one in its events that --snapshot and --process choose. `parts` are
// heap_parts. The result holds it, and its quality says whether it is sampled or partial. The trace
// is then catalogued. `graph` is NULL, with `not_recorded` set, if the trace holds no snapshot.
bool query_recall_heap(const struct query *query, struct trace *trace, unsigned parts,
                       struct result *result, const struct heap_graph **graph, GError **error);

// Tells the query's heap from any other of its trace, in a memo. The caller frees it.
char *query_heap_key(const struct query *query);

// If a trace's events hold snapshots, adds the fact heap_snapshots and a note on how to read them.
bool query_describe_heap_walks(const struct query *query, struct trace *trace,
                               struct result *result, GError **error);
