// The way in for every command line, so that PerfView's work too: see docs/perfview-commands.md.
#pragma once

#include <stdbool.h>

// `words` follow the program's name, and end with NULL. `run` takes one of our command lines,
// whose first word is the command. Gives the exit status.
int perfview_dispatch(char **words, bool (*is_command)(const char *name),
                      int (*run)(int argc, char **argv));
