// The figures of a collection that are computed from its events and from its neighbours'. A figure
// is NAN where the trace does not give it, or where it has no meaning.
#pragma once

#include "analysis/gc/collection.h"

// Fills the derived members of each complete collection, once all events are in.
void collection_figures_derive(struct gc_process *process);

uint64_t collection_after_bytes(const struct collection *gc);
uint64_t collection_promoted_bytes(const struct collection *gc);
double collection_before_bytes(const struct collection *gc);
double collection_allocated_bytes(const struct collection *gc);
double collection_survival_percent(const struct collection *gc, enum generation generation);
double collection_fragmentation_percent(const struct collection *gc, enum generation generation);

// Whether the program asked for it.
bool collection_is_induced(const struct collection *gc);
