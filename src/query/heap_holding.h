// What the tables about holding share: the things that they work out from a heap, each from the
// query's memo and held by the result, and the meaning of --object.
#pragma once

#include "analysis/heap/dominator_tree.h"
#include "analysis/heap/shortest_paths.h"
#include "query/heap_view.h"

// Each gives NULL on failure.
const struct heap_holds *heap_recall_holds(const struct heap_question *question, GError **error);
const struct holder_index *heap_recall_holders(const struct heap_question *question,
                                               const struct heap_holds *holds, GError **error);

// The result's quality then says how far to trust retained sizes.
const struct dominator_tree *heap_recall_dominators(const struct heap_question *question,
                                                    const struct heap_holds *holds, GError **error);

// Adds the fact unreachable_bytes, which a person sees only if there are any.
void heap_add_unreachable(const struct heap_question *question, const struct dominator_tree *tree);

// Refuses an --object that is neither an id nor an address.
bool heap_check_object(const struct query *query, GError **error);

// The node that --object names, or the top without one. An address may be anywhere in the object.
bool heap_question_object(const struct heap_question *question, heap_node_id *node, GError **error);

static inline const char *heap_question_name(const struct heap_question *question,
                                             heap_node_id node)
{
    const struct type_names *names = &question->census->names;
    return type_names_node_text(names, question->graph, node);
}
