// The EventPipe sessions to start in each runtime. A session has one level for a provider, and its
// own buffer: names have one to themselves, so that a flood of other events cannot crowd them out.
#pragma once

#include "formats/nettrace/records.h"
#include "record/profile.h"
#include "record/runtime/provider_spec.h"

enum {
    SESSION_LIMIT = 5,
};

typedef VECTOR(struct ipc_provider) provider_list;

struct session_wishes {
    const struct profile *profile;
    const struct provider_specs *providers; // the user's own
    // By triggers; ends with a NULL name, or is NULL. ASP.NET Core's requests bring activity ids.
    const struct ipc_provider *needed;
    bool uses_runtime_sampler;
    bool has_thread_time;
    bool has_kernel_stacks; // which need names, whatever the profile
    uint32_t buffer_mb;     // for events; 0 for the default
};

struct session_plan {
    struct ipc_session sessions[SESSION_LIMIT];
    size_t session_count;
    bool is_last_for_requests; // so it starts only in a runtime that loads ASP.NET Core
    uint32_t recorded;         // RECORDED_ flags
    provider_list providers;
    struct ipc_provider hosting; // if it has a session of its own
    const struct provider_specs *specs;
    provider_list own;   // all that is taken whatever the specs say
    bool filters_stacks; // some spec does
    struct arena arena;
};

// The user's providers must outlive the plan.
void session_plan_init(struct session_plan *plan, const struct session_wishes *wishes);
void session_plan_deinit(struct session_plan *plan);

enum event_share {
    SHARE_NOTHING, // a session before this one takes it too, or the user has left it out
    SHARE_WITHOUT_STACK,
    SHARE_ALL,
};

// How much of such an event from this session belongs in the recording.
enum event_share session_plan_share(const struct session_plan *plan, size_t session,
                                    const struct nettrace_metadata *event);
