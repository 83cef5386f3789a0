// A .gcdump as an event source that has no events, and a heap.
#pragma once

#include "import/input.h"
#include "model/trace.h"

bool gcdump_importer_recognise(struct bytes start);

// Takes over the input.
void gcdump_importer_attach(struct trace *trace, struct input *input);
