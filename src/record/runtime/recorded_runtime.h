// One runtime under recording, with its sessions: whether it connected to us, or we to it.
#pragma once

#include "record/runtime/runtime_link.h"
#include "record/runtime/runtime_source.h"
#include "record/runtime/runtime_stream.h"
#include "record/runtime/stale_mappings.h"

struct recorded_runtime {
    const struct runtime_source_settings *settings;
    struct live_process *process;
    struct runtime_link link;
    char *fault; // why the link broke, or NULL
    GPtrArray *sessions;
    int64_t heard_ns; // when a session last began or sent something; 0 before the first
    bool is_cut_off;  // a stream has ended without its mark
    unsigned looks_left;

    struct inner_view view;
    struct still_threads still;
    struct stale_mappings stale;
    struct pace sweeping;
};

// Its link has yet to be given a connection or a socket. The settings outlive it.
struct recorded_runtime *recorded_runtime_new(const struct runtime_source_settings *settings,
                                              uint32_t pid);
void recorded_runtime_free(struct recorded_runtime *runtime);

// Has a brief session take these, as soon as the link is advanced.
void recorded_runtime_ask(struct recorded_runtime *runtime, struct brief_wish wish);

// Starts no more sessions but a brief one, and asks for the end of those that run.
void recorded_runtime_stop(struct recorded_runtime *runtime);

// Call some ten times a second.
void recorded_runtime_tick(struct recorded_runtime *runtime);

// Whether it has no session, and will get none.
bool recorded_runtime_is_over(const struct recorded_runtime *runtime);

// The time before which no more events are expected from streams that are catching up.
int64_t recorded_runtime_horizon_ns(const struct recorded_runtime *runtime, int64_t now_ns);

// Closes the streams, of which nothing more will be read.
void recorded_runtime_give_up(struct recorded_runtime *runtime);
