// A recorder's end of its session: it takes marks, tells how far it is, and notes a request to end.
// It runs in GLib's default main context.
#pragma once

#include "record/control/control_folder.h"
#include "record/control/control_message.h"

// Zeroed, nobody can reach it.
typedef struct control_server {
    struct recorder *recorder; // set by its owner; NULL between recordings
    char *path;                // of the newest recording, from the root; or NULL
    enum control_word ending;  // CONTROL_STOP or CONTROL_ABORT, once asked for
    GError *deafness;          // why it goes ahead without listening, or NULL

    struct control_folder folder;
    char *name;
    int fd;
    unsigned watch;
    GPtrArray *callers;
} control_server;

#define RUN_SESSION_PREFIX "run-"
#define STOPPED_ON_REQUEST "'perfglass stop' was run"

// Without a name, it is the prefix and our pid, and a recording goes ahead even if it cannot
// listen.
bool control_server_open(struct control_server *server, const char *name, const char *prefix,
                         GError **error);

void control_server_set_path(struct control_server *server, const char *path);

// The caller frees it.
char *control_server_describe(const struct control_server *server);

// Stops listening, and tells those who asked for the end how it went.
void control_server_close(struct control_server *server, const GError *failure);
