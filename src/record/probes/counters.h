// The processor's counters, and the kernel's own that are sampled the same way, by perf's names.
#pragma once

#include "record/probes/probes.h"

// With its default period; NULL past the last.
const struct probe *counter_get(size_t index);

// Takes "NAME" or "NAME/PERIOD". The error for a wrong name also offers the `other_names`.
bool counter_parse(const char *text, GPtrArray *other_names, struct probe *probe, GError **error);

// Whether this machine has the event and this user may sample it. `wish` is for the message.
bool probe_check(const struct probe *probe, const char *wish, GError **error);
