// The rows of a result as a table that fits the terminal.
#pragma once

#include "cli/terminal.h"

void print_table(const struct result *result, struct terminal terminal);
