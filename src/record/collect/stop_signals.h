// The signals that end a collection, taken in GLib's default main context.
#pragma once

#include <signal.h>

struct stop_signals {
    unsigned count; // that have come
    int first;

    int fd;
    unsigned watch;
    sigset_t mask; // as it was, for children
};

// Call it before creating any thread.
void stop_signals_init(struct stop_signals *signals);

// They stay blocked, so that a late one cannot cut the caller's report short.
void stop_signals_deinit(struct stop_signals *signals);
