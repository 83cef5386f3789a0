// The calls that web/src/api/protocol.ts describes, other than those about slots. They run on any
// thread, and write their answer as JSON.
#pragma once

#include "base/buffer.h"
#include "server/served_file.h"

#include <jansson.h>

struct call {
    json_t *request; // an object, whose numbers are all reals
    const served_files *files;
    int64_t start_us; // the monotonic time at which the request was read
    struct watch watch;
};

typedef bool call_handler(struct call *call, byte_buffer *out, GError **error);

call_handler catalog_call, query_call, csv_call, shelf_call;

// Reads members of the request, as json_unpack does.
bool call_unpack(const struct call *call, GError **error, const char *format, ...);

// The file that the request's `file` stands for.
bool call_file(const struct call *call, struct served_file **file, GError **error);
bool call_file_at(const struct call *call, double index, struct served_file **file, GError **error);
