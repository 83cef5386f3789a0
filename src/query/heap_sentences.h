// A suspect in one plain sentence.
#pragma once

#include "analysis/heap/suspect_roots.h"

// "The static field Cache holds 412 MB (93% of the heap), mostly 100,000 System.Int32[] in a
// List<Int32[]>."
const char *suspect_sentence(const struct suspect_tracer *tracer, const struct suspect *suspect,
                             const struct suspect_roots *roots, double heap_bytes,
                             struct arena *arena);
