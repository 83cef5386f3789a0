// The `contention` and `wait` sources: each wait's duration, on the stack of its start.
#pragma once

#include "analysis/sources.h"

source_builder contention_source_build, wait_source_build;
