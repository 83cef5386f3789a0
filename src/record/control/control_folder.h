// Where a user's recorders listen, each under the name of its session. Nobody else can enter it.
#pragma once

#include "base/error.h"

#define CONTROL_FOLDER_VARIABLE "PERFGLASS_SESSIONS"
#define DEFAULT_SESSION "default"

// The ends of a session's file names.
#define SESSION_SOCKET ".socket"
#define SESSION_LOG ".log"           // what a recorder in the background has said
#define SESSION_ENDED_LOG ".ended"   // the same, once it has ended well
#define SESSION_FAILED_LOG ".failed" // or has reported a failure

typedef struct control_folder {
    char *path; // NULL unless it is open
    int fd;
} control_folder;

bool control_folder_open(struct control_folder *folder, GError **error);
void control_folder_deinit(struct control_folder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(control_folder, control_folder_deinit)

// A wrong name is ERROR_USAGE.
bool session_name_check(const char *name, GError **error);

// A path that is short enough for a socket, and good while the folder is open. The caller frees it.
char *control_folder_file(const struct control_folder *folder, const char *name, const char *end);

// These give a socket, or -1 with errno: EADDRINUSE if another recorder has the name, and ENOENT if
// none has. What a killed recorder left is removed.
int control_folder_listen(const struct control_folder *folder, const char *name);
int control_folder_connect(const struct control_folder *folder, const char *name);

// The sorted names of the sessions that have a file with this end.
GStrv control_folder_list(const struct control_folder *folder, const char *end);
