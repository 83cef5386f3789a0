// The names that dotnet-trace and PerfView take for providers, keywords and levels. Letter case is
// ignored, and every error is ERROR_USAGE.
#pragma once

#include "base/error.h"

#include <stdint.h>

#define METRICS_PROVIDER "System.Diagnostics.Metrics"
#define COUNTERS_EACH_SECOND "EventCounterIntervalSec=1"
#define TASKS_KEYWORD_ACTIVITY_IDS 0x80

// Without these, an EventSource drops those of its events without keywords that it writes through
// WriteEvent(int, object[]).
#define EVENT_SOURCE_RESERVED_KEYWORDS 0xf00000000000

// The runtime's keywords that pause or slow a process, or spoil its heap snapshots: Type,
// GCHeapDump, GCHeapSurvivalAndMovement, GCHeapCollect and the two of GCSampledObjectAllocation.
#define CLR_INTRUSIVE UINT64_C(0x2f80000)
#define CLR_PERFVIEW_DEFAULT UINT64_C(0x14c14fccbd) // from ClrTraceEventParser.Keywords
#define CLR_SAFE_DEFAULT (CLR_PERFVIEW_DEFAULT & ~CLR_INTRUSIVE)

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
