// A kind of event is all the versions of one event of a provider.
#pragma once

#include "model/trace.h"

// Zero if the types are of one kind; otherwise an order, as qsort wants it.
int event_kind_compare(const struct event_type *a, const struct event_type *b);

// By type of a catalogued trace: a value for --event that chooses its kind and no other.
const char **event_kind_patterns(const struct trace *trace, struct arena *arena);
