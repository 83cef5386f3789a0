// The names that dotnet-trace and PerfView take for providers, keywords and levels. Letter case is
// ignored, and every error is ERROR_USAGE.
#pragma once

#include "base/error.h"

#include <stdint.h>

#define METRICS_PROVIDER "System.Diagnostics.Metrics"

enum {
    LEVEL_ERROR = 2,
    LEVEL_VERBOSE = 5
};

// The name that a runtime knows the provider by, which is static or a part of `text`.
bool provider_name_parse(const char *text, const char **name, GError **error);

// Hexadecimal numbers and names, which | and + add and - takes away. Empty text is the default.
bool provider_keywords_parse(const char *provider, const char *text, uint64_t *keywords,
                             GError **error);

// From 1 to LEVEL_VERBOSE, which is the default.
bool provider_level_parse(const char *text, uint32_t *level, GError **error);
