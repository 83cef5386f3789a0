// The table of stack sources: what `--source` chooses from.
#pragma once

#include "model/stack_source.h"
#include "model/trace.h"

struct source_kind {
    const char *name;
    const char *summary;
    // Scans the trace. A trace that lacks the data gives a source with `not_recorded` set.
    bool (*build)(struct trace *trace, struct stack_source **source, GError **error);
};

// Ends with an entry whose name is NULL. The first is the default, "cpu".
extern const struct source_kind source_kinds[];
