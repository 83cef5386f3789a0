// Work that runs on a pool of threads, so that the event loop never waits for it. These functions
// are for the loop's thread, and replies are sent from there.
#pragma once

#include "server/calls.h"

#include <event2/event.h>
#include <event2/http.h>

// Starts the first scan of each file. The loop and the files must outlive the jobs.
struct jobs *jobs_new(struct event_base *loop, const served_files *files);

// Cancels all that is unfinished, and waits for the threads.
void jobs_free(struct jobs *jobs);

// Answers `request` with what the handler makes of `body`. It cancels the unfinished job that has
// the same slot, unless that is NULL.
void jobs_start(struct jobs *jobs, struct evhttp_request *request, call_handler *handler,
                json_t *body, const char *slot);

// Answers the slot's request at once, if it has one. The work goes on for a moment, in case the
// next question needs what it is building.
void jobs_cancel(struct jobs *jobs, const char *slot);

// From 0 to 1; NaN if the slot has no unfinished job.
double jobs_progress(const struct jobs *jobs, const char *slot);
