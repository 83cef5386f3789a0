// NetTrace and NetPerf files as an event source.
#pragma once

#include "import/input.h"
#include "model/trace.h"

// Header keys of our own recordings: see docs/recording-format.md.
#define RECORDING_KEY_VERSION "Perfglass.Version"
#define RECORDING_KEY_INTERVAL "Perfglass.CpuIntervalNs"

// Takes over the input.
void nettrace_importer_attach(struct trace *trace, struct input *input);
