// Who is at the other end of a socket. Addresses are spelt "10.0.0.1:80" or "[::1]:80".
#pragma once

#include "base/bytes.h"

#include <glib.h>

#define PROTOCOL_TCP "TCP"
#define PROTOCOL_UDP "UDP"
#define PROTOCOL_UNIX "Unix"

// From the arguments of socket(2), of which `type` may be 0. NULL for a rare kind.
const char *socket_protocol(int family, int type, int protocol);

// `address` has 4 or 16 bytes. NULL for port 0, which is no peer. The caller frees the text.
char *peer_spell(struct bytes address, uint16_t port);
char *peer_of_sockaddr(struct bytes sockaddr);

// What /proc/PID/net lists. Zeroed, it is ready.
struct socket_peers {
    GHashTable *by_inode; // of TCP sockets, whose peers do not change
    int64_t emptied_ns;
    int64_t busy_until_ns; // the lists can be long, so reading them gets only a share of our time
};

void socket_peers_deinit(struct socket_peers *peers);

// NULL if it is not known. The caller frees the text.
char *socket_peers_find(struct socket_peers *peers, uint32_t pid, const char *protocol,
                        uint64_t inode);

// Adds each connected socket of such a list as `tcp` or `udp6`.
void socket_list_parse(const char *text, GHashTable *by_inode);
GHashTable *socket_list_new(void);
