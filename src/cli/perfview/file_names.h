// The names that PerfView gives files, and those that they have here. Results are in the arena.
#pragma once

#include "cli/perfview/typed_line.h"

#define PERFVIEW_DATA_FILE "PerfViewData.etl"

// Whether it ends in .etl, .etl.zip or .nettrace.
bool name_is_of_recording(const char *name);

// X.nettrace for X, X.etl, X.etl.zip and X.nettrace.
const char *recording_name(struct arena *arena, const char *name);

// The name itself, unless no file has it and a recording was made under it.
const char *name_to_read(struct arena *arena, const struct surroundings *surroundings,
                         const char *name);

// X.gcdump for X with any extension; if that is taken, the first free one of X.1.gcdump ...
const char *snapshot_name(struct arena *arena, const struct surroundings *surroundings,
                          const char *name);

// The path without its extension, of which ".etl.zip" is one.
const char *path_stem(struct arena *arena, const char *path);

// Refuses a path of Windows, which here would be one odd name in the working directory.
bool name_check_writable(const char *name, GError **error);
