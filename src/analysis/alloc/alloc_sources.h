// Stack sources of bytes on the managed heap. A stack ends in "Type T", and then in "LargeObject"
// for that heap. Counts are estimated objects.
#pragma once

#include "analysis/sources.h"

// Every allocation.
source_builder alloc_source_build;

// Every allocation, and its negative at the time when a collection frees it.
source_builder net_memory_source_build;

// The allocations that a generation 2 collection frees. Those of objects that had not reached that
// generation end in "DiedYoung".
source_builder gen2_deaths_source_build;
