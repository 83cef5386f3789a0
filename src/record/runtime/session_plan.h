// The EventPipe sessions to start in each runtime. A session has one level for a provider, and its
// own buffer: names have one to themselves, so that a flood of other events cannot crowd them out.
#pragma once

#include "formats/diagnostics_ipc/ipc.h"
#include "record/profile.h"

enum {
    SESSION_LIMIT = 4,
};

typedef VECTOR(struct ipc_provider) provider_list;

struct session_wishes {
    const struct profile *profile;
    provider_list providers; // the user's own
    bool uses_runtime_sampler;
    bool follows_tasks;
};

struct session_plan {
    struct ipc_session sessions[SESSION_LIMIT];
    size_t session_count;
    bool is_last_for_requests; // so it starts only in a runtime that loads ASP.NET Core
    uint32_t recorded;         // RECORDED_ flags
    provider_list providers;
};

// The providers' texts must outlive the plan.
void session_plan_init(struct session_plan *plan, const struct session_wishes *wishes);
void session_plan_deinit(struct session_plan *plan);

// Whether a session before this one takes such an event too.
bool session_plan_repeats(const struct session_plan *plan, size_t session, const char *provider,
                          uint64_t keywords, uint32_t level);
