// /KernelEvents, /CpuCounters, and what other qualifiers say about the kernel's events.
#pragma once

#include "cli/perfview/translation.h"

bool kernel_events_translate(struct translation *self, bool *samples_cpu, GError **error);
