// Where each request's time went: the spans of the threads that worked for it, and between them
// the time in which none did.
#pragma once

#include "analysis/tasks/requests.h"
#include "analysis/tasks/task_log.h"

struct request_span {
    struct span span;
    uint32_t request, activity; // the latter is the request or part of it
    uint32_t task;              // of a SPAN_AWAIT: the await that was under way, or NO_ID
};

typedef void request_span_handler(void *state, const struct request_span *piece);

// Hands them on by request, and then by start. Only followed requests have any.
void request_spans_each(const struct requests *requests, const struct task_log *tasks,
                        const struct span_log *spans, request_span_handler *handler, void *state);
