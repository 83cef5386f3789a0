// The .NET processes that are running. All of it comes from /proc: no process is asked anything.
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct dotnet_process {
    uint32_t pid, uid;
    uint64_t start_ticks; // tells it from a later process with its pid
    char *name;           // "app", whether it runs as `dotnet app.dll` or as `./app`
    char *program;        // the first word of the command line, without its folder
    char *command_line;
    char *label; // for messages: "app (pid 12)"
    uint64_t resident_bytes;
} dotnet_process;

void dotnet_process_free(struct dotnet_process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dotnet_process, dotnet_process_free)

// NULL if it has gone.
struct dotnet_process *dotnet_process_read(uint32_t pid);

// Whether it seems to be one, by the names of its threads.
bool dotnet_process_is_likely(uint32_t pid);

// Whether it has libcoreclr.so, which a self-contained single-file program lacks.
bool dotnet_process_maps_runtime(uint32_t pid);

#define DOTNET_THREAD_PREFIX ".NET "

// The tid of one of the runtime's own threads, or 0. `name` follows DOTNET_THREAD_PREFIX.
uint32_t dotnet_process_thread(uint32_t pid, const char *name);

// By pid, other users' too. The array owns them.
GPtrArray *dotnet_process_list(void);

// By a pid, or by a name in any letter case that only one has: "app", "app.dll" or "dotnet".
bool dotnet_process_find(const char *pid_or_name, struct dotnet_process **process, GError **error);

bool dotnet_process_has_exited(const struct dotnet_process *process);

// Its owner's name, or else the number.
char *dotnet_process_user(const struct dotnet_process *process);

// The `name` of a process with these arguments, of which there is at least one.
char *dotnet_application_name(const char *const *arguments);
