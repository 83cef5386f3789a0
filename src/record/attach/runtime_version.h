// Which version of .NET a process runs, told from the files that it has mapped.
#pragma once

#include "base/bytes.h"

// "8.0.15"; NULL if those files cannot be read, as another user's cannot.
char *runtime_version_of(uint32_t pid);

// From the stamp that the runtime's build leaves in its library; NULL without one.
char *runtime_version_in(struct bytes library);

// 0 if `version` is NULL.
unsigned runtime_version_major(const char *version);

// Whether a session that starts with a collection may cause another as it, or any other, ends.
bool runtime_collects_at_stops(uint32_t pid);

// Whether the copy of the process that writes a dump would live on. It keeps the process's files
// and ports open, and answers at the diagnostics socket in its place.
bool runtime_is_harmed_by_dumps(uint32_t pid);
