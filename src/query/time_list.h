// Moments in order, and the search for a range among them.
#pragma once

#include "analysis/stacks/time_range.h"

typedef VECTOR(int64_t) time_list;

bool time_list_is_ordered(const time_list *times_ns);
void time_list_order(time_list *times_ns);

// The index of the first that is not earlier, from `from` on. It is quickest if that is near.
size_t time_list_seek(const time_list *times_ns, size_t from, double time_ns);

// How many lie in the range. `first` may be NULL.
size_t time_list_within(const time_list *times_ns, struct time_range range, size_t *first);
