// Routes `api/NAME` to its call.
#pragma once

#include "server/jobs.h"

// Replies at once, or starts a job that will.
void api_serve(struct jobs *jobs, struct evhttp_request *request, const char *name);
