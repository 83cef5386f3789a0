// The EventPipe sessions to start in each runtime. Names have one to themselves, so that a flood of
// other events cannot crowd them out.
#pragma once

#include "formats/diagnostics_ipc/ipc.h"
#include "record/profile.h"

enum {
    SESSION_LIMIT = 2,
    PROVIDER_LIMIT = 8
};

struct session_plan {
    struct ipc_session sessions[SESSION_LIMIT];
    size_t session_count;
    struct ipc_provider providers[PROVIDER_LIMIT];
};

void session_plan_init(struct session_plan *plan, const struct profile *profile,
                       bool uses_runtime_sampler);
