// Finding the name that a user means by `--focus`.
#pragma once

#include "analysis/stacks/profile.h"
#include "query/result.h"

// `text` is an exact name, a name as text output shortens it, or else a pattern. Where several
// names fit, a note in any result says which was taken and lists others. None gives NO_ID.
bool stack_focus_find(const struct stack_profile *profile, const char *text, struct result *result,
                      label_id *focus, GError **error);
