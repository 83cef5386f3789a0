#include "record/probes/socket_peers.h"

#include "base/cursor.h"
#include "record/clock.h"
#include "record/target/proc_files.h"

#include <arpa/inet.h>

enum {
    TIME_SHARE = 20, // one part in so many
    PEER_COLUMN = 2,
    INODE_COLUMN = 9,
};

const char *socket_protocol(int family, int type, int protocol)
{
    if (family == AF_UNIX)
        return PROTOCOL_UNIX;
    if (family == AF_NETLINK)
        return "Netlink";
    if (family != AF_INET && family != AF_INET6)
        return NULL;
    type &= ~(SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (protocol == IPPROTO_TCP || type == SOCK_STREAM)
        return protocol == IPPROTO_SCTP ? NULL : PROTOCOL_TCP;
    return protocol == IPPROTO_UDP || (protocol == 0 && type == SOCK_DGRAM) ? PROTOCOL_UDP : NULL;
}

char *peer_spell(struct bytes address, uint16_t port)
{
    static const uint8_t mapped[12] = {[10] = 0xff, 0xff};
    if (address.size == sizeof(struct in6_addr) && bytes_start_with(address, BYTES_OF(mapped)))
        address = (struct bytes){address.data + sizeof mapped, sizeof(struct in_addr)};
    bool is_short = address.size == sizeof(struct in_addr);
    if (port == 0 || (!is_short && address.size != sizeof(struct in6_addr)))
        return NULL;
    char text[INET6_ADDRSTRLEN];
    inet_ntop(is_short ? AF_INET : AF_INET6, address.data, text, sizeof text);
    return g_strdup_printf(is_short ? "%s:%u" : "[%s]:%u", text, port);
}

char *peer_of_sockaddr(struct bytes sockaddr)
{
    struct cursor in = cursor_over(sockaddr);
    uint16_t family = cursor_u16(&in), port = ntohs(cursor_u16(&in));
    if (family == AF_INET)
        return peer_spell(cursor_slice(&in, sizeof(struct in_addr)), port);
    cursor_u32(&in); // the flow
    return family == AF_INET6 ? peer_spell(cursor_slice(&in, sizeof(struct in6_addr)), port) : NULL;
}

// An address is one or four 32-bit words, each printed as a number: see proc_net(5).
static char *peer_of_column(const char *text)
{
    uint32_t words[4] = {0};
    size_t digits = strspn(text, "0123456789ABCDEF");
    if (text[digits] != ':' || digits > 2 * sizeof words)
        return NULL;
    for (size_t i = 0; i < digits; i++)
        words[i / 8] = words[i / 8] << 4 | (uint32_t)g_ascii_xdigit_value(text[i]);
    return peer_spell((struct bytes){(const uint8_t *)words, digits / 2},
                      (uint16_t)g_ascii_strtoull(text + digits + 1, NULL, 16));
}

static const char *columns_skip(const char *at, unsigned count)
{
    for (at += strspn(at, " "); count > 0; count--) {
        at += strcspn(at, " \n");
        at += strspn(at, " ");
    }
    return at;
}

GHashTable *socket_list_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
}

void socket_list_parse(const char *text, GHashTable *by_inode)
{
    for (const char *line = text; (line = strchr(line, '\n')) && *++line;) {
        uint64_t inode = g_ascii_strtoull(columns_skip(line, INODE_COLUMN), NULL, 10);
        char *peer = inode != 0 ? peer_of_column(columns_skip(line, PEER_COLUMN)) : NULL;
        if (peer)
            g_hash_table_insert(by_inode, g_memdup2(&inode, sizeof inode), peer);
    }
}

static void lists_read(struct socket_peers *peers, uint32_t pid, bool is_tcp, uint64_t inode,
                       GHashTable *by_inode)
{
    static const char *const names[2][2] = {{"net/udp", "net/udp6"}, {"net/tcp", "net/tcp6"}};
    int64_t start_ns = clock_now_ns();
    if (start_ns < peers->busy_until_ns)
        return;
    for (size_t i = 0; i < 2 && !g_hash_table_contains(by_inode, &inode); i++) {
        g_autofree char *text = proc_file_read(pid, names[is_tcp][i], NULL);
        socket_list_parse(text ?: "", by_inode);
    }
    // Time that was not used lately is saved up, for when several processes need it at once.
    peers->busy_until_ns = MAX(peers->busy_until_ns, start_ns - 5 * NS_PER_SECOND) +
                           (clock_now_ns() - start_ns) * TIME_SHARE;
}

char *socket_peers_find(struct socket_peers *peers, uint32_t pid, const char *protocol,
                        uint64_t inode)
{
    if (strcmp(protocol, PROTOCOL_TCP) != 0) {
        g_autoptr(GHashTable) listed = socket_list_new();
        lists_read(peers, pid, false, inode, listed);
        return g_strdup(g_hash_table_lookup(listed, &inode));
    }
    int64_t now_ns = clock_now_ns();
    if (!peers->by_inode ||
        (now_ns > peers->emptied_ns + NS_PER_SECOND && now_ns >= peers->busy_until_ns &&
         !g_hash_table_contains(peers->by_inode, &inode))) {
        socket_peers_deinit(peers);
        peers->by_inode = socket_list_new();
        peers->emptied_ns = now_ns;
    }
    lists_read(peers, pid, true, inode, peers->by_inode);
    return g_strdup(g_hash_table_lookup(peers->by_inode, &inode));
}

void socket_peers_deinit(struct socket_peers *peers)
{
    g_clear_pointer(&peers->by_inode, g_hash_table_unref);
}
