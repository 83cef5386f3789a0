// Choosing threads of a catalogued trace by what a user types.
#pragma once

#include "model/trace.h"

// `process` is a pid, a process name, or the name of the assembly that `dotnet` runs; `thread` is a
// tid or a thread name. Letter case is ignored, and NULL chooses all. Gives a flag for each thread,
// in `arena`. Choosing nothing is an error that lists what there is.
bool trace_select_threads(const struct trace *trace, const char *process, const char *thread,
                          struct arena *arena, const bool **selected, GError **error);

// A name that chooses the process: that of the assembly which `dotnet` runs, or else its own. The
// caller frees it.
char *process_program_name(const struct process *process);
