// The stack source of any selection of events. Each counts 1, under a leaf "Event Provider/Name".
#pragma once

#include "analysis/sources.h"

// Without a selection in the options, it takes every event.
source_builder event_stacks_build;
