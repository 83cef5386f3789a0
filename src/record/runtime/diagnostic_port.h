// The socket to which the .NET runtimes among a command's descendants connect as they start. Each
// waits there until it is resumed.
#pragma once

#include "base/error.h"

struct diagnostic_port {
    int fd;
    char *folder;
    char *path;
};

bool diagnostic_port_open(struct diagnostic_port *port, GError **error);

// Closes this process's end; the socket stays for others that share it.
void diagnostic_port_deinit(struct diagnostic_port *port);

void diagnostic_port_remove(const struct diagnostic_port *port);

// This process's environment, with the port added to any that it names.
GStrv diagnostic_port_environment(const struct diagnostic_port *port);
