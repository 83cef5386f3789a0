// Recording what is already running: once or several times, at once or when a trigger says so.
#pragma once

#include "record/control/control_server.h"
#include "record/record_options.h"
#include "record/target/scope.h"

// How a collection tells the user of its progress.
struct collect_listener {
    void (*notify)(void *state, const char *sentence);
    void (*show_status)(void *state, const char *status); // about ten times a second
    void (*on_ready)(void *state,
                     const char *news); // it is recording, or watching for its start trigger
    void *state;
};

struct collect_job {
    struct scope_wish target;
    const char *path;
    bool keeps_earlier_file; // see output_file_publish
    const struct record_options *options;
    const char *const *start_triggers; // ends with NULL
    int64_t rounds;
    bool takes_snapshot;
    const char *stop_command; // or NULL
    struct collect_listener listener;
};

// Call it before creating any thread. Afterwards `control` has the path of the last recording, if
// one was kept.
bool collect_run(const struct collect_job *job, struct control_server *control, GError **error);
