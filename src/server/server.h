// The viewer's HTTP server, on the loopback address: the embedded page, and answers about the files
// that it was given. A process has at most one, which takes over SIGINT, SIGTERM and SIGPIPE.
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct server server;

// Listens, and begins to read the files. `paths` ends with NULL. Port 0 is any that is free.
bool server_start(const char *const *paths, uint16_t port, struct server **server, GError **error);
void server_free(struct server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(server, server_free)

uint16_t server_port(const struct server *server);

// The page's address, which holds the token. The caller frees it.
char *server_url(const struct server *server);

// An address that leads to the page once. The caller frees it.
char *server_ticket_url(struct server *server);

// Serves until SIGINT or SIGTERM.
void server_run(struct server *server);
