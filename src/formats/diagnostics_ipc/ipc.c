#include "formats/diagnostics_ipc/ipc.h"

#include "base/cursor.h"

static const char MAGIC[14] = "DOTNET_IPC_V1";
static const char ADVERTISEMENT_MAGIC[8] = "ADVR_V1";

// The command set, then the command.
enum command {
    CREATE_DUMP = 0x0101,
    CREATE_DUMP_3 = 0x0103,
    STOP_TRACING = 0x0201,
    COLLECT_TRACING_2 = 0x0203,
    COLLECT_TRACING_4 = 0x0205,
    PROCESS_INFO = 0x0400,
    RESUME_RUNTIME = 0x0401,
    REPLY_OK = 0xff00,
};

enum {
    FORMAT_NETTRACE = 1
};

bool ipc_advertisement_read(struct bytes message, uint8_t cookie[IPC_COOKIE_BYTES])
{
    if (message.size != IPC_ADVERTISEMENT_BYTES ||
        !bytes_start_with(message, BYTES_OF(ADVERTISEMENT_MAGIC)))
        return false;
    memcpy(cookie, message.data + sizeof ADVERTISEMENT_MAGIC, IPC_COOKIE_BYTES);
    return true;
}

static void message_write(byte_buffer *out, enum command command, struct bytes payload)
{
    g_assert(IPC_HEADER_BYTES + payload.size <= UINT16_MAX);
    buffer_put(out, BYTES_OF(MAGIC));
    buffer_put_unsigned(out, IPC_HEADER_BYTES + payload.size, 2);
    buffer_put_unsigned(out, GUINT16_TO_BE(command), 2);
    buffer_put_unsigned(out, 0, 2);
    buffer_put(out, payload);
}

// A count of UTF-16 units that includes the terminator, or 0 for none.
static void string_write(byte_buffer *out, const char *text)
{
    g_auto(byte_buffer) units = {0};
    if (text)
        buffer_put_utf16z(&units, text);
    buffer_put_unsigned(out, units.count / 2, 4);
    buffer_put(out, buffer_bytes(&units));
}

void ipc_start_session_write(byte_buffer *out, const struct ipc_session *session, bool is_basic)
{
    g_auto(byte_buffer) payload = {0};
    buffer_put_unsigned(&payload, session->buffer_mb, 4);
    buffer_put_unsigned(&payload, FORMAT_NETTRACE, 4);
    if (is_basic) {
        buffer_put_unsigned(&payload, session->rundown_keywords != 0, 1);
    } else {
        buffer_put_unsigned(&payload, session->rundown_keywords, 8);
        buffer_put_unsigned(&payload, session->wants_stacks, 1); // the document's listing omits it
    }
    buffer_put_unsigned(&payload, session->provider_count, 4);
    for (size_t i = 0; i < session->provider_count; i++) {
        buffer_put_unsigned(&payload, session->providers[i].keywords, 8);
        buffer_put_unsigned(&payload, session->providers[i].level, 4);
        string_write(&payload, session->providers[i].name);
        string_write(&payload, session->providers[i].arguments);
    }
    message_write(out, is_basic ? COLLECT_TRACING_2 : COLLECT_TRACING_4, buffer_bytes(&payload));
}

void ipc_stop_session_write(byte_buffer *out, uint64_t session_id)
{
    message_write(out, STOP_TRACING, BYTES_OF(session_id));
}

void ipc_resume_write(byte_buffer *out)
{
    message_write(out, RESUME_RUNTIME, (struct bytes){0});
}

void ipc_process_info_write(byte_buffer *out)
{
    message_write(out, PROCESS_INFO, (struct bytes){0});
}

void ipc_dump_write(byte_buffer *out, const char *path, uint32_t type, bool is_basic)
{
    // The runtime takes the path as a template, in which "%p" is its pid.
    g_autoptr(GString) template = g_string_new(path);
    g_string_replace(template, "%", "%%", 0);
    g_auto(byte_buffer) payload = {0};
    string_write(&payload, template->str);
    buffer_put_unsigned(&payload, type, 4);
    buffer_put_unsigned(&payload, 0, 4); // no logging
    message_write(out, is_basic ? CREATE_DUMP : CREATE_DUMP_3, buffer_bytes(&payload));
}

size_t ipc_reply_size(struct bytes header)
{
    struct cursor in = cursor_over(header);
    cursor_skip(&in, sizeof MAGIC);
    size_t size = cursor_u16(&in);
    return MAX(size, IPC_HEADER_BYTES);
}

bool ipc_reply_read(struct bytes reply, uint64_t *value)
{
    struct cursor in = cursor_over(reply);
    bool is_ours = bytes_equal(cursor_slice(&in, sizeof MAGIC), BYTES_OF(MAGIC));
    cursor_u16(&in); // the size
    uint16_t command = cursor_u16(&in);
    cursor_u16(&in);
    *value = cursor_unsigned(&in, MIN(in.left, sizeof *value));
    return is_ours && !in.failed && GUINT16_FROM_BE(command) == REPLY_OK;
}

struct bytes ipc_dump_error_text(struct bytes reply)
{
    struct cursor in = cursor_over(reply);
    cursor_skip(&in, IPC_HEADER_BYTES + sizeof(uint32_t));
    size_t units = cursor_u32(&in);
    return cursor_slice(&in, 2 * (MAX(units, 1) - 1));
}
