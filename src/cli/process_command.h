// What the commands that act on one running .NET process share.
#pragma once

#include "cli/command_line.h"
#include "record/attach/runtime_client.h"

struct process_job {
    struct command_line line;
    int64_t timeout_ms;
    struct dotnet_process *process;
    struct runtime_client *client;
    struct result *result; // for the command to give a title and facts
    const char *next;      // a command to suggest, or NULL
};

struct process_command {
    const char *summary, *details;
    const struct parameter *parameters; // its own, or NULL
    bool (*run)(struct process_job *job, GError **error);
};

// Parses, connects, runs the command, and prints its result. Gives the exit status.
int process_command_run(const struct process_command *command, int argc, char **argv);

// The value of -o, or NULL.
const char *process_job_output(const struct process_job *job);

// The fact pause_ms, which is not recorded if `pause_ns` is 0.
void process_job_add_pause(struct process_job *job, int64_t pause_ns);
