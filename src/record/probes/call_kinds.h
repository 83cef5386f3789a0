// What each system call means to a recording.
#pragma once

#include "base/arena.h"
#include "model/recorded.h"

enum {
    RECORDED_PATHS = RECORDED_FILE_IO | RECORDED_MMAP,
    RECORDED_TRANSFERS = RECORDED_FILE_IO | RECORDED_NETWORK_IO,
    RECORDED_DESCRIPTORS = RECORDED_PATHS | RECORDED_TRANSFERS,
    RECORDED_CALLS = RECORDED_DESCRIPTORS | RECORDED_SYSCALLS,
};

enum call_action {
    CALL_OTHER,
    // These give events.
    CALL_TRANSFER,        // on any descriptor
    CALL_FILE_TRANSFER,   // succeeds only on a file
    CALL_SOCKET_TRANSFER, // or only on a socket
    CALL_SYNC,
    CALL_MEMORY,
    CALL_OPEN,
    // These only tell what a descriptor is.
    CALL_CHDIR,
    CALL_TABLE,
    CALL_SOCKET,
    CALL_ACTIONS
};

// Arguments are numbered from 1, and 0 is none.
struct call_kind {
    enum call_action action;
    uint8_t from, to; // descriptors; the one that an open starts from, or that a call is about
    uint8_t flags, path;
    bool counts_messages; // in its result, instead of bytes
};

struct call_kind call_kind_of(uint64_t number);

// Whether any of these sources needs such calls.
bool call_action_serves(enum call_action action, uint32_t recorded);

// Such as "read" or "ENOENT". One that this build does not know is spelt as a number in `room`.
typedef char name_room[32];
const char *call_name(uint64_t number, name_room room);
const char *call_error_name(int error, name_room room);

// Whether a signal cut the call short.
bool call_error_is_interruption(int error);

enum call_set {
    CALLS_FOLLOWED,
    CALLS_WITH_STACKS,
    CALLS_WITH_PATHS, // which are not among those with stacks, if paths are recorded
};

// A filter for raw_syscalls, or NULL for every call.
const char *call_filter(uint32_t recorded, enum call_set set, struct arena *arena);
