// PerfView's commands that run one of our views, and then do something else than print it.
#pragma once

#include "cli/perfview/translation.h"

// `argv` has the translation's words. Gives the exit status.
int report_command(const struct translation *translation, int argc, char **argv);
