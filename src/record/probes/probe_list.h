// From the values of --kernel-events to the perf events that serve them.
#pragma once

#include "record/probes/probes.h"
#include "record/probes/tracepoint_format.h"

enum probe_role {
    ROLE_TRACEPOINT,
    ROLE_COUNTER,
    ROLE_MINOR_FAULT,
    ROLE_BARE_FAULT, // the same without its stack
    ROLE_MAJOR_FAULT,
    ROLE_DISK,
    // The parts of a system call. Its stack comes apart from the rest, which is a hundred times
    // smaller, so that a flood costs stacks long before it costs totals.
    ROLE_CALL_ENTRY,
    ROLE_CALL_EXIT,
    ROLE_CALL_STACK,
    ROLE_CALL_PATH,
    ROLE_CALL_PEER,
    ROLE_CALL_SOCKET_BYTES,
    PROBE_ROLES
};

struct listed_probe {
    struct probe probe;
    enum probe_role role;
    struct tracepoint_format format; // of a tracepoint
    struct recorded_type *type;      // of a ROLE_TRACEPOINT, once recording starts
    uint64_t lost_count;             // of its samples, that the file does not yet tell of
};

// Zeroed, it is empty.
struct probe_list {
    VECTOR(struct listed_probe) probes;
    uint32_t recorded; // RECORDED_ flags
    struct arena arena;
};

bool probe_list_parse(struct probe_list *list, const char *const *texts, GError **error);
void probe_list_deinit(struct probe_list *list);
