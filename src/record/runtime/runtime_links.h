// Talks to the runtimes that connect to a diagnostic port: starts their sessions, resumes them, and
// stops the sessions again. It runs in GLib's default main context, and never blocks.
#pragma once

#include "record/runtime/session_plan.h"

struct runtime_listener {
    // A runtime has connected. Gives the state for its sessions, or NULL to only resume it.
    void *(*runtime_begin)(void *state, uint32_t pid);
    void (*runtime_end)(void *runtime);

    // The session has started, and takes over the socket on which its stream follows.
    void (*session_begin)(void *runtime, size_t session, int fd);
    void (*session_refused)(void *runtime, uint32_t hresult);
    void *state;
};

// Without a plan or a listener, every runtime is only resumed. The port stays the caller's.
struct runtime_links *runtime_links_new(int port_fd, const struct session_plan *plan,
                                        const struct runtime_listener *listener);

// Closes every connection. A runtime that lives on connects to the port again.
void runtime_links_free(struct runtime_links *links);

// Starts the session that waits for a runtime to load ASP.NET Core, if the plan has one.
void runtime_links_want_requests(struct runtime_links *links, uint32_t pid);

// Starts no more sessions, and asks for the end of those that run.
void runtime_links_stop(struct runtime_links *links);
