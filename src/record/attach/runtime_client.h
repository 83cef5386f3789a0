// Commands and event sessions at a running runtime, one step at a time. While a step waits, the
// streams of all open sessions are read. Whatever becomes of us, those sessions are ended.
#pragma once

#include "base/buffer.h"
#include "record/attach/diagnostics_socket.h"

struct ipc_session;

// Takes a session's stream as it comes; `take` may be NULL.
struct stream_sink {
    bool (*take)(void *state, struct bytes bytes, GError **error);
    void *state;
};

typedef struct runtime_client runtime_client;

// Fails unless the runtime answers within the timeout. Later steps may take any time, but fail
// once the process has neither sent anything nor run for that long. `process` outlives the client.
bool runtime_client_open(const struct dotnet_process *process, int64_t timeout_ms,
                         struct runtime_client **client, GError **error);
void runtime_client_free(struct runtime_client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(runtime_client, runtime_client_free)

const struct diagnostics_socket *runtime_client_socket(const struct runtime_client *client);

// Gives the whole reply, which may be a refusal.
bool runtime_client_ask(struct runtime_client *client, struct bytes command, byte_buffer *reply,
                        GError **error);

// Two sessions may be open at once.
bool runtime_client_start(struct runtime_client *client, const struct ipc_session *session,
                          struct stream_sink sink, GError **error);

// Reads until `*is_done`, or until the streams have been quiet for a moment.
bool runtime_client_drain(struct runtime_client *client, const bool *is_done, GError **error);

// Stops the sessions, the oldest first, and reads each to its end.
bool runtime_client_stop(struct runtime_client *client, GError **error);
