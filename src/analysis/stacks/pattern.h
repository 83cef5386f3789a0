// PerfView's pattern language: see docs/stacks.md. A pattern keeps its latest match, so one thread
// uses it at a time.
#pragma once

#include "base/error.h"

typedef struct pattern pattern;

// An error is ERROR_USAGE and quotes the pattern.
bool pattern_new(const char *text, struct pattern **pattern, GError **error);

// A plain regular expression, for text that keeps coming. Each search is short, and slow ones
// together get only a small share of the time.
bool pattern_new_live(const char *regex, bool ignores_case, struct pattern **pattern,
                      GError **error);

void pattern_free(struct pattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pattern, pattern_free)

// Searches `name`, which is valid UTF-8. Fails, quoting the pattern, if that takes too long.
bool pattern_match(struct pattern *pattern, const char *name, bool *is_match, GError **error);

// Appends `template` with $0 to $9 and $& filled in from the match just made on `name`.
void pattern_expand(const struct pattern *pattern, const char *name, const char *template,
                    GString *out);
