// What is printed on stderr about a finished recording: its top rows, and what to ask next.
#pragma once

#include "record/record_options.h"

#include <glib.h>

bool recording_summary_print(const struct record_options *options, const char *path,
                             GError **error);
