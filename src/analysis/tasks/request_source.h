// The `request-time` source: the wall-clock time of requests, under a frame for each route.
#pragma once

#include "analysis/sources.h"

source_builder request_time_source_build;
