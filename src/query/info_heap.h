// What `info` says of a file that is a heap snapshot.
#pragma once

#include "query/query.h"

bool info_describe_heap(const struct query *query, struct trace *trace, struct result *result,
                        GError **error);
