// Makes events of a call that has ended: one as a system call, and others for what it did.
#pragma once

#include "record/probes/call.h"
#include "record/probes/probe_output.h"

// `recorded` says which kinds to write. The call's descriptors should be settled.
void call_events_write(const struct call *call, uint32_t recorded, struct probe_output *output);
