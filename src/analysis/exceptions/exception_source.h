// The `exceptions` source: each throw, under a frame "Throw(Type) message".
#pragma once

#include "analysis/sources.h"

source_builder exception_source_build;
