// What /proc says about a process's file descriptor at this moment. AT_FDCWD is its directory.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum descriptor_kind {
    DESCRIPTOR_UNKNOWN,
    DESCRIPTOR_FILE, // also a directory or a block device
    DESCRIPTOR_SOCKET,
    DESCRIPTOR_OTHER, // a pipe, a terminal, an eventfd ...
};

struct descriptor_facts {
    enum descriptor_kind kind;
    char *name;           // a path or a peer, or NULL; the holder frees it
    const char *protocol; // of a socket, or NULL
    uint64_t inode;       // of a socket
};

// It gives no peer.
struct descriptor_facts proc_descriptor_read(uint32_t pid, int fd);

bool proc_descriptor_survives_exec(uint32_t pid, int fd);

// What the process gets by opening this path.
enum descriptor_kind proc_path_kind(uint32_t pid, const char *path);
