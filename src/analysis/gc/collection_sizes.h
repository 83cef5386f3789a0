// Reads the events in which a collection reports the heap.
#pragma once

#include "analysis/gc/collection.h"

void collection_add_stats(struct collection *gc, const struct clr_gc_heap_stats_fields *stats);

bool global_history_is_of_background(const struct clr_gc_global_history_fields *history);
void collection_add_global_history(struct collection *gc,
                                   const struct clr_gc_global_history_fields *history);

// One of these follows the global history for each heap.
void collection_add_heap_history(struct collection *gc, const struct event *event);

// What a bit of `conditions` means, or NULL.
const char *condition_name(unsigned bit);
