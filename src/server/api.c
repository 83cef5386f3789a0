#include "server/api.h"

#include "server/json_writer.h"
#include "server/reply.h"

#include <event2/buffer.h>

static const struct {
    const char *name;
    call_handler *handler;
} routes[] = {
    {"catalog", catalog_call},
    {"query", query_call},
    {"csv", csv_call},
    {"shelf", shelf_call},
};

// Jansson refuses NUL, invalid UTF-8 and deep nesting. No body is an empty object.
static json_t *body_parse(struct evhttp_request *request, json_error_t *problem)
{
    struct evbuffer *input = evhttp_request_get_input_buffer(request);
    size_t size = evbuffer_get_length(input);
    if (size == 0)
        return json_object();
    return json_loadb((const char *)evbuffer_pullup(input, -1), size, JSON_DECODE_INT_AS_REAL,
                      problem);
}

static void reply_progress(struct jobs *jobs, struct evhttp_request *request, const char *slot)
{
    byte_buffer json = {0};
    put_plain(&json, "{");
    put_exact_member(&json, "progress", number_value(jobs_progress(jobs, slot)));
    put_plain(&json, "}");
    reply_json(request, &json);
}

static void route(struct jobs *jobs, struct evhttp_request *request, const char *name, json_t *body)
{
    const char *slot = json_string_value(json_object_get(body, "slot"));
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        if (strcmp(routes[i].name, name) == 0) {
            jobs_start(jobs, request, routes[i].handler, body, slot);
            return;
        }
    }
    bool is_cancel = strcmp(name, "cancel") == 0;
    if (is_cancel)
        jobs_cancel(jobs, slot);
    if (is_cancel || strcmp(name, "progress") == 0)
        reply_progress(jobs, request, slot);
    else
        reply_text(request, HTTP_NOTFOUND, "There is no such call.");
}

void api_serve(struct jobs *jobs, struct evhttp_request *request, const char *name)
{
    json_error_t problem;
    json_auto_t *body = body_parse(request, &problem);
    if (body) {
        route(jobs, request, name, body);
    } else {
        g_autofree char *message = g_strconcat("malformed request: ", problem.text, NULL);
        reply_failure(request, message, false);
    }
}
