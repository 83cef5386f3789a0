// Suggestions for a name that was misspelt.
#pragma once

#include <glib.h>

// The few of the names that are most like the wanted one, as "a, b, c"; or "none" if there are no
// names. Letter case is ignored, and so are repeats. The caller frees it.
char *near_names(const char *wanted, const GPtrArray *names);
