// The pattern options on a list of a heap's types.
//
// Each object is charged to a name, as its path down a tree and the patterns decide: see
// analysis/heap/charges.h. A list then goes on with a copy of its question whose census is that of
// the charges, takes each node's name from heap_charge_of, and leaves out those that are not kept.
#pragma once

#include "analysis/heap/charges.h"
#include "query/heap_view.h"

// The spanning tree under the query's --priority. The result holds it. NULL on failure.
const struct heap_tree *heap_question_spanning_tree(const struct heap_question *question,
                                                    GError **error);

// Under the query's patterns, down that tree. The result holds them. NULL on failure.
const struct heap_charges *heap_question_charges(const struct heap_question *question,
                                                 const struct heap_tree *tree, GError **error);

// A pattern that was copied from a row may match nothing. This adds a note that says why.
void heap_note_patterns(const struct query *query, struct result *result);
