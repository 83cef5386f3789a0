// The options that run, collect and start share.
#pragma once

#include "cli/command_line.h"
#include "record/record_options.h"

#define DEFAULT_RECORDING_PATH "trace.nettrace"

// Each ends with a NULL name.
extern const struct parameter recording_parameters[], trigger_parameters[];

// The options point into the line.
bool recording_options_fill(struct record_options *options, struct command_line *line,
                            GError **error);
