// What a file descriptor stood for, counted by reference.
//
// Samples reach us some time after they are taken, and by then a descriptor's number may mean
// something else. So an answer from /proc is believed only once the samples have caught up with the
// moment at which we asked, and have shown no close before it.
#pragma once

#include "model/recorded.h"
#include "record/probes/proc_descriptor.h"
#include "record/probes/socket_peers.h"

enum descriptor_state {
    DESCRIPTOR_UNASKED,
    DESCRIPTOR_ASKED,
    DESCRIPTOR_GIVEN_UP,
    DESCRIPTOR_KNOWN,
};

struct descriptor {
    struct descriptor_facts facts; // true, though perhaps not complete
    enum descriptor_state state;
    uint32_t pid;
    bool is_kind_guessed; // from its path alone
    bool is_diagnostic;   // a .NET runtime's diagnostics thread has used it

    struct descriptor_facts answer;
    int64_t asked_ns;

    // Of a file that was opened from a directory about which we have asked.
    struct descriptor *directory;
    char *relative_path;
};

// Takes over the name.
struct descriptor *descriptor_new(uint32_t pid, struct descriptor_facts facts,
                                  enum descriptor_state state);
struct descriptor *descriptor_ref(struct descriptor *descriptor); // of NULL too
void descriptor_unref(struct descriptor *descriptor);

// A path that a call was given. Its text is NULL if it is not known at all.
struct given_path {
    char *text;
    bool is_whole;
};

// `directory` is where a relative path starts, or NULL if that is not known.
struct descriptor *descriptor_of_path(uint32_t pid, struct descriptor *directory,
                                      struct given_path path);

// For another number or process. What is not yet known must be asked about there.
struct descriptor *descriptor_share(struct descriptor *descriptor, uint32_t pid);

// Does nothing unless it is unasked.
void descriptor_ask(struct descriptor *descriptor, int fd, struct socket_peers *peers);

// The time that the samples must reach before it can be settled, or 0.
int64_t descriptor_ready_ns(const struct descriptor *descriptor);

// Believes what can be believed once the samples have reached this time.
void descriptor_settle(struct descriptor *descriptor, int64_t time_ns, struct socket_peers *peers);

// From a source that is sure. Takes over the name.
void descriptor_learn(struct descriptor *descriptor, struct descriptor_facts facts);

// Its number is closed at this time.
void descriptor_close(struct descriptor *descriptor, int64_t time_ns, struct socket_peers *peers);

// Its close may be among samples that were lost.
void descriptor_doubt(struct descriptor *descriptor);
