// The messages of a .NET runtime's diagnostic port: see ipc-protocol.md in dotnet/diagnostics.
// A connection carries one command and its reply, after which a tracing session's stream follows.
#pragma once

#include "base/buffer.h"

enum {
    IPC_ADVERTISEMENT_BYTES = 34,
    IPC_COOKIE_BYTES = 16,
    IPC_HEADER_BYTES = 20,
    IPC_SESSION_ID_BYTES = 8, // ends both the reply to a start, and a stop
};

// What a runtime sends first on each connection. The cookie tells runtimes apart.
bool ipc_advertisement_read(struct bytes message, uint8_t cookie[IPC_COOKIE_BYTES]);

struct ipc_provider {
    const char *name;
    uint64_t keywords;
    uint32_t level;
    const char *arguments; // "Key=Value;..." or NULL
};

struct ipc_session {
    uint32_t buffer_mb;
    uint64_t rundown_keywords; // 0 for no rundown
    bool wants_stacks;
    const struct ipc_provider *providers;
    size_t provider_count;
};

// Before .NET 9 a runtime refuses all but the `is_basic` form, which always takes stacks and
// chooses the rundown's keywords itself.
void ipc_start_session_write(byte_buffer *out, const struct ipc_session *session, bool is_basic);
void ipc_stop_session_write(byte_buffer *out, uint64_t session_id);
void ipc_resume_write(byte_buffer *out);
void ipc_process_info_write(byte_buffer *out);

// An older runtime knows only the `is_basic` form, whose errors have no text.
void ipc_dump_write(byte_buffer *out, const char *path, uint32_t type, bool is_basic);

#define IPC_UNKNOWN_COMMAND 0x80131385U

// The size of a whole reply, from its first IPC_HEADER_BYTES.
size_t ipc_reply_size(struct bytes header);

// Whether the command succeeded. `value` is a new session's id, or the error's HRESULT.
bool ipc_reply_read(struct bytes reply, uint64_t *value);

// Why a dump failed, in UTF-16; it may be empty.
struct bytes ipc_dump_error_text(struct bytes reply);
