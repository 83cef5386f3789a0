#include "server/reply.h"

#include "server/json_writer.h"

#include <event2/buffer.h>

static const char *const common_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
     "connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
};

static void reply_send(struct evhttp_request *request, int status, const char *content_type)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "Content-Type", content_type);
    for (size_t i = 0; i < G_N_ELEMENTS(common_headers); i++)
        evhttp_add_header(headers, common_headers[i][0], common_headers[i][1]);
    if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD) // libevent would send the body
        evbuffer_drain(evhttp_request_get_output_buffer(request), SIZE_MAX);
    evhttp_send_reply(request, status, NULL, NULL);
}

void reply_asset(struct evhttp_request *request, const struct asset *asset)
{
    evbuffer_add_reference(evhttp_request_get_output_buffer(request), asset->start,
                           (uintptr_t)asset->end - (uintptr_t)asset->start, NULL, NULL);
    reply_send(request, HTTP_OK, asset->content_type);
}

void reply_text(struct evhttp_request *request, int status, const char *sentence)
{
    evbuffer_add_printf(evhttp_request_get_output_buffer(request), "%s\n", sentence);
    reply_send(request, status, "text/plain; charset=utf-8");
}

void reply_redirect(struct evhttp_request *request, const char *location)
{
    evhttp_add_header(evhttp_request_get_output_headers(request), "Location", location);
    reply_text(request, HTTP_MOVETEMP, "The page has another address.");
}

static void on_sent(G_GNUC_UNUSED const void *data, G_GNUC_UNUSED size_t size, void *memory)
{
    g_free(memory);
}

void reply_json(struct evhttp_request *request, byte_buffer *json)
{
    evbuffer_add_reference(evhttp_request_get_output_buffer(request), json->items, json->count,
                           on_sent, json->items);
    *json = (byte_buffer){0};
    reply_send(request, HTTP_OK, "application/json");
}

void reply_failure(struct evhttp_request *request, const char *message, bool is_cancelled)
{
    byte_buffer json = {0};
    put_plain(&json, "{");
    put_text_member(&json, "error", message);
    put_flag_member(&json, "cancelled", is_cancelled);
    put_plain(&json, "}");
    reply_json(request, &json);
}
