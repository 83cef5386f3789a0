// The stack sources that come from samples of the CPU.
#pragma once

#include "analysis/sources.h"

source_builder cpu_source_build, samples_source_build;
