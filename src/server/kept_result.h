// Whole results, kept so that turning a page is only a read. Any thread may use them.
#pragma once

#include "query/query.h"

// Finds the query's result in the memo, or runs the query on `handle` and keeps the result there.
// The result then owns the handle, which the caller may only free.
bool kept_result_recall(struct memo *results, const struct query *query, struct trace *handle,
                        struct memo_entry **entry, GError **error);

// Rows are for one reader at a time, since a row's values last only until the next is read.
const struct result *kept_result_lock(struct memo_entry *entry);
void kept_result_unlock(struct memo_entry *entry);
