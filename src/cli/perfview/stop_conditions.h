// The /StopOn... qualifiers, those that go with them, and those of performance counters.
#pragma once

#include "cli/perfview/translation.h"

bool stop_conditions_translate(struct translation *out, GError **error);
