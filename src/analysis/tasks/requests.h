// The activities that count as requests: ASP.NET Core's where a trace has them, and otherwise those
// that are inside no other.
#pragma once

#include "analysis/tasks/activity_log.h"

struct request {
    const struct activity *activity;
    uint32_t route;   // in `routes`: "GET /orders/{id}"
    bool is_followed; // the threads that worked for it are known
};

typedef struct requests {
    VECTOR(struct request) all; // by start; a request's number is its index plus one
    struct intern_table routes;
    uint32_t *request_by_activity; // that it is or is part of; or NO_ID
    bool *is_chosen;               // by kind
} requests;

// The log is finished, and outlives the result. If `kind` is not NULL, it chooses the activities
// by their name, with or without "Provider/" and in any letter case.
bool requests_init(struct requests *requests, const struct activity_log *log, const char *kind,
                   GError **error);
void requests_deinit(struct requests *requests);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(requests, requests_deinit)

// An activity as a person would say it: "GET /orders/7", or "Query orders".
char *activity_title(const struct activity_log *log, const struct activity *activity);

// The same, with "{id}" for each part that looks like one.
char *activity_route(const struct activity_log *log, const struct activity *activity);

extern const char *const NO_REQUEST_EVENTS;
