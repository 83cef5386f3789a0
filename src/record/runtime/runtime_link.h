// Carries a script's commands to one runtime, each on a connection of its own, and takes the
// replies. It runs in GLib's default main context, and never blocks.
#pragma once

#include "record/attach/session_guard.h"
#include "record/runtime/session_script.h"

struct link_listener {
    // The session has started, and takes over the socket on which its stream follows.
    void (*session_begin)(void *state, size_t session, int fd);
    void (*session_refused)(void *state, size_t session, uint32_t hresult);

    // No more commands can be sent. Without a cause, the runtime has hung up: it is exiting.
    void (*broken)(void *state, const GError *cause);
    void *state;
};

// Zeroed but for the first group, it is ready, and must not move.
struct runtime_link {
    struct session_script script;
    struct link_listener listener;           // may be zeroed if the script has no plan
    const struct diagnostics_socket *socket; // NULL if the runtime is the one to connect
    const struct guard *guard;               // with a socket

    bool is_broken;
    struct link_connection *idle, *busy;
    int guard_keys[SESSION_SLOTS];
};

// Closes its connections. A runtime that is the one to connect does so again.
void runtime_link_deinit(struct runtime_link *link);

// Takes over a connection on which the runtime waits for a command.
void runtime_link_offer(struct runtime_link *link, int fd);

// Call after changing the script.
void runtime_link_advance(struct runtime_link *link);

// Call before closing a session's socket.
void runtime_link_note_end(struct runtime_link *link, size_t session);
