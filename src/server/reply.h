// Sending a reply, with the headers that confine the page. Each of these ends the request, and is
// for the thread of the event loop.
#pragma once

#include "base/buffer.h"
#include "server/assets.h"

#include <event2/http.h>

enum {
    STATUS_FORBIDDEN = 403
};

void reply_asset(struct evhttp_request *request, const struct asset *asset);
void reply_text(struct evhttp_request *request, int status, const char *sentence);
void reply_redirect(struct evhttp_request *request, const char *location);

// Takes over the buffer's bytes, and leaves it empty.
void reply_json(struct evhttp_request *request, byte_buffer *json);

// The protocol's Failure.
void reply_failure(struct evhttp_request *request, const char *message, bool is_cancelled);
