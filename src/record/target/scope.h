// Which processes a recording is about. The recorder itself is never among those listed.
#pragma once

#include "base/id_map.h"
#include "base/vector.h"
#include "record/target/cgroup.h"

#include <stdint.h>

enum scope_kind {
    SCOPE_COMMAND,   // one that we start, and its descendants
    SCOPE_PROCESSES, // some that are running, and their descendants
    SCOPE_CGROUP,    // and the cgroups below it
    SCOPE_MACHINE,
};

// As the user typed it. Each list ends with NULL. With nothing named, it is the whole machine.
struct scope_wish {
    const char *const *pids, *const *names;
    const char *cgroup;
};

typedef struct scope {
    enum scope_kind kind;
    char *label; // for messages: "Shop (pid 12)", "cgroup /a/b", "the whole machine"
    VECTOR(struct scope_root) roots; // the command's keeper, or the processes that were named
    unsigned refused_count;          // of other users' processes that had a wanted name
    const char *const *command;
    uint32_t command_pid; // which has yet to call exec
    struct cgroup cgroup;
    struct id_map *verdicts; // a memo of scope_list
} scope;

struct scope_root {
    uint32_t pid;
    uint64_t start_ticks; // tells it from a later process with its pid
};

void scope_init_command(struct scope *scope, const char *const *command, uint32_t command_pid,
                        uint32_t keeper_pid);

// Call scope_deinit even if this fails.
bool scope_resolve(struct scope *scope, const struct scope_wish *wish, GError **error);
void scope_deinit(struct scope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scope, scope_deinit)

// The pids that are in it now, as uint32_t.
GArray *scope_list(const struct scope *scope);

bool scope_has(const struct scope *scope, uint32_t pid);

// Whether it is one of the roots.
bool scope_names(const struct scope *scope, uint32_t pid);

// Whether the named processes have all exited, or the cgroup has been removed.
bool scope_has_ended(const struct scope *scope);

// Whether --process with this name means the process.
bool scope_is_name_of(uint32_t pid, const char *name);
