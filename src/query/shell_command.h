// The command line that asks what a query asks.
#pragma once

#include "query/query.h"

// One printable line for bash or zsh, quoted only where it must be. The caller frees it.
char *shell_command(const struct query *query, const char *path);
