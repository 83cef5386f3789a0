// One runtime that we did not start, from when it is found until it has gone: when it can be
// reached, what it is asked beyond the plan, and the warnings for what it could not give.
#pragma once

#include "record/runtime/recorded_runtime.h"

// What the attachments of a recording share.
struct attach_site {
    const struct runtime_source_settings *settings;
    struct guard guard;
    unsigned warning_count;
};

enum attach_stage {
    STAGE_STARTING, // it has no finalizer thread yet, so it cannot list its code
    STAGE_STOPPED,
    STAGE_NAMING,
    STAGE_RECORDING,
    STAGE_BROKEN,
};

struct attachment {
    struct attach_site *site;
    struct recorded_runtime *runtime; // the caller frees it first
    struct dotnet_process *target;
    struct diagnostics_socket *socket;
    bool is_new, is_initial; // it has just started; it was there before the recording
    uint32_t finalizer_tid;  // which lives as long as the runtime

    enum attach_stage stage;
    int64_t since_ns; // in that stage
    bool has_warned;  // of that stage
    struct pace scope_check;
    bool has_left; // the scope
};

// NULL if the process has no runtime that names its threads.
struct attachment *attachment_new(struct attach_site *site, uint32_t pid, bool is_new);
void attachment_free(struct attachment *attachment);

// Call some ten times a second. False once the runtime has gone, or has left the scope.
bool attachment_follow(struct attachment *attachment);

// Whether it is neither recorded and named, nor has a warning why not.
bool attachment_is_under_way(const struct attachment *attachment);

// Asks for what the end of a recording needs, and then for the end of its sessions.
void attachment_stop(struct attachment *attachment);

// Call when its streams have ended, for the last warnings.
void attachment_finish(struct attachment *attachment);
