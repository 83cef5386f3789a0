// The qualifiers that choose the runtime's events, as a profile and providers.
#pragma once

#include "cli/perfview/translation.h"

bool runtime_events_translate(struct translation *self, bool samples_cpu, GError **error);
