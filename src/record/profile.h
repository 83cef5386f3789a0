// What a recording takes.
#pragma once

#include <stdbool.h>

struct profile {
    const char *name;
    const char *summary;
    const struct ipc_provider *providers; // besides those that name code; ends with a NULL name
    bool has_stacks;                      // and so CPU samples, and the names of code
    bool has_throws;
    bool has_requests;
};

// Ends with a NULL name. The first is the default.
extern const struct profile profiles[];
