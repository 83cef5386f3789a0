// NetTrace and NetPerf files as an event source.
#pragma once

#include "import/input.h"
#include "model/trace.h"

// Takes over the input.
void nettrace_importer_attach(struct trace *trace, struct input *input);
