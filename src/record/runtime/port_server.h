// Takes the connections that runtimes make to a diagnostic port, and hands each to its runtime's
// link. It runs in GLib's default main context, and never blocks.
#pragma once

#include "record/runtime/runtime_link.h"

// A runtime has connected for the first time. Gives its link, or NULL to have it only resumed.
typedef struct runtime_link *port_greeter(void *state, uint32_t pid);

// `greet` may be NULL. The port stays the caller's.
struct port_server *port_server_new(int port_fd, port_greeter *greet, void *state);
void port_server_free(struct port_server *server);

// Call before a link that was given goes.
void port_server_forget(struct port_server *server, const struct runtime_link *link);
