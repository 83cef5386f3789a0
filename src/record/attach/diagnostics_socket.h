// The socket at which a running runtime takes commands, wherever its TMPDIR and its namespaces put
// it. Only one that this very process listens at is ever used. Errors name the cause and the
// remedy.
#pragma once

#include "record/attach/dotnet_process.h"

typedef struct diagnostics_socket {
    const struct dotnet_process *process; // which outlives it
    char *folder;                         // as the process spells it
    int folder_fd;
    char *name;
    int file_fd; // leads to it even after its name has been deleted
} diagnostics_socket;

bool diagnostics_socket_find(const struct dotnet_process *process,
                             struct diagnostics_socket **socket, GError **error);
void diagnostics_socket_free(struct diagnostics_socket *socket);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(diagnostics_socket, diagnostics_socket_free)

// Gives a connection that does not block, for one command.
bool diagnostics_socket_connect(const struct diagnostics_socket *socket, int *fd, GError **error);

// The last step of that, from a `file_fd`, and with no check. It allocates nothing.
bool diagnostics_socket_connect_file(int file_fd, int fd);
