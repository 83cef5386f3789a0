// The table of stack sources: what `--source` chooses from.
#pragma once

#include "model/stack_source.h"
#include "model/trace.h"

struct source_options {
    const struct event_selection *events; // for the source that is made of them
    uint64_t lock;                        // if not 0, contention is only for this one
    const char *activity_kind; // which activities are the requests, or NULL for the usual ones
    uint64_t request;          // if not 0, request time is only of the one with this number
    const char *counter;       // which of the processor's, or NULL for the first

    // For the sources that are made of a heap.
    const struct heap_graph *heap;
    const struct heap_tree *tree; // over that
    bool keeps_all_paths;         // whatever that costs: see a source's `name_totals`
};

// Scans the trace. A trace that lacks the data gives a source with `not_recorded` set.
typedef bool source_builder(struct trace *trace, const struct source_options *options,
                            struct stack_source **source, GError **error);

struct source_kind {
    const char *name;
    const char *summary;
    source_builder *build;
    bool needs_runtime;    // only a .NET runtime writes its events
    bool needs_heap;       // it is built only if there is one
    uint32_t kernel_topic; // the RECORDED_ flag of the kernel events that it is made of, or 0
};

// Ends with an entry whose name is NULL. The first is the default, "cpu".
extern const struct source_kind source_kinds[];
