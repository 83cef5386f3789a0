// The stack source `retained`: an object's stack is the types of its dominators, so what is below a
// frame is what the frame retains.
#pragma once

#include "analysis/sources.h"

source_builder retained_source_build;
