// What a recording lacks, and why, in sentences. They go into the file, so that every answer about
// it can repeat them. Zeroed, the list is empty.
#pragma once

#include "base/intern.h"

struct warnings {
    struct intern_table sentences;
};

// A sentence is kept once, however often it is added.
void warnings_add(struct warnings *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);
