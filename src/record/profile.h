// Which of the .NET runtime's events a recording takes.
#pragma once

struct profile {
    const char *name;
    const char *summary;
    const struct ipc_provider *providers; // besides those that name code; ends with a NULL name
};

// Ends with a NULL name. The first is the default.
extern const struct profile profiles[];
