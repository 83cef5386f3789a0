// Decides which requests come from the user's own page. The token keeps out the machine's other
// users, and the checks of Host and Origin keep out other sites, even by DNS rebinding.
#pragma once

#include "base/error.h"

#include <event2/http.h>

enum {
    SECRET_LENGTH = 32 // hexadecimal digits
};

struct gate {
    char token[SECRET_LENGTH + 1];
    char ticket[SECRET_LENGTH + 1];
    int64_t ticket_end_us; // the monotonic time from which it is void
};

bool gate_init(struct gate *gate, GError **error);

// A secret that leads to the token once, and only soon, so that it may show in a list of processes.
const char *gate_issue_ticket(struct gate *gate);

// Gives what follows the token in the request's target, or "" for the ticket. The error says why
// the request is refused.
bool gate_admit(struct gate *gate, struct evhttp_request *request, const char **rest,
                GError **error);

// The method and the content type of a call, which no form on another site can produce.
bool gate_admit_call(struct evhttp_request *request, GError **error);
