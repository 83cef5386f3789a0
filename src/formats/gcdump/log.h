// The collection log, whose first lines carry what the format has no field for: the time with its
// zone, why the heap is partial, and the sizes of huge objects. Other tools show them as text.
#pragma once

#include "formats/gcdump/records.h"

// Those lines, and then the dump's own log. The caller frees it.
char *gcdump_log_compose(const struct gcdump *dump);

// Moves what those lines say into the dump, and leaves it the rest as its log. `log` may be NULL.
void gcdump_log_parse(struct gcdump *dump, const char *log);
