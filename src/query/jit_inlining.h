// The part of the `jit` view that is about inlining.
#pragma once

#include "query/common.h"

// Gives a row for each decision, or for each reason against one.
bool inlining_answer(const struct query *query, struct trace *trace, bool is_by_reason,
                     struct result *result, GError **error);
