// The `stacks` view, for the views that answer through it.
#pragma once

#include "model/heap_graph.h"
#include "query/query.h"

extern const struct view stacks_view;

// As the view's `run`, with a source that is made of a heap which the result already holds.
bool stacks_answer_heap(const struct query *query, struct trace *trace,
                        const struct heap_graph *heap, struct result *result, GError **error);
