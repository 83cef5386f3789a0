// What system calls do to a process's descriptors.
#pragma once

#include "record/probes/call.h"
#include "record/probes/descriptor_table.h"

// A number is given up as a call begins, and taken as one returns, so that it never has its old
// meaning after another thread has got it.
void call_effects_begin(struct call *call, struct descriptor_table *table, uint32_t recorded);
void call_effects_end(struct call *call, struct descriptor_table *table, uint32_t recorded);

// What the kernel's network code says in the middle of a call. The first takes over the peer.
void call_learn_peer(struct call *call, char *peer);
void call_learn_socket(struct call *call, const char *protocol, int32_t result);
