// A process as triggers see it: its name, and how far its events can be trusted to be all there.
#pragma once

#include "record/target/live_process.h"

// What a user would call a process.
struct process_names {
    uint32_t pid;
    char *application; // "Shop", whether it runs as `dotnet Shop.dll` or as `./Shop`
};

// From /proc; or, if the process has gone, from `known`, which may be NULL.
struct process_names process_names_read(uint32_t pid, const struct live_process *known);
void process_names_deinit(struct process_names *names);

// `wanted` is a pid, or a name in any letter case. NULL is any process.
bool process_names_match(const struct process_names *names, const char *wanted);

struct watched_process {
    struct process_names names;
    struct live_process *live;
    uint64_t start_ticks;
    uint64_t lost_events;
    int64_t lost_until_ns; // a stop may be missing of what began before this
    int64_t newest_ns;     // of the events that start or stop something

    // See watched_process_has_sent.
    int64_t asked_ns, sent_ns, sign_ns, looked_ns;
    unsigned signs;
};

void watched_process_init(struct watched_process *process, struct live_process *live);
void watched_process_deinit(struct watched_process *process);

// Takes another image under the same pid. False if that is of another process.
bool watched_process_follow(struct watched_process *process, struct live_process *live);

// Call it before each check.
void watched_process_note_losses(struct watched_process *process, int64_t now_ns);

struct check_time {
    int64_t now_ns;
    int64_t settled_ns; // the events before this that have reached us have been handed on
};

// Whether the process lives, and none of its events from before `time_ns` is still to come. Ask
// again at each check: it takes a few to be sure.
bool watched_process_has_sent(struct watched_process *process, int64_t time_ns,
                              struct check_time check);
