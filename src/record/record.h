// Recording a command and all its descendants into one NetTrace file.
#pragma once

#include "record/output/output_file.h"
#include "record/record_options.h"

struct command_job {
    const char *const *command;
    const char *path;
    bool keeps_earlier_file; // see output_file_publish
    const struct record_options *options;
    const char *session; // or NULL

    // Tells the user something that should not wait for the command's end.
    void (*notify)(const char *sentence);
};

struct record_outcome {
    int exec_error; // the errno of a command that could not be run, or 0
    bool has_run;
    bool was_aborted;          // so there is no file
    int wait_status;           // of a command that ran; -1 if it could not be learnt
    bool was_interrupted;      // from the terminal
    struct output_names names; // free both with g_free
};

// Returns when the command has ended, even if recording stopped or failed before. The signals that
// were passed on to it stay blocked, so that a late one cannot cut the caller's report short.
bool record_command(const struct command_job *job, struct record_outcome *outcome, GError **error);
