// A cgroup in the hierarchy that perf_event follows: v2, or v1 where that controller is mounted.
#pragma once

#include "base/error.h"

#include <stdint.h>

// Zeroed, it is empty.
struct cgroup {
    char *folder;
    char *name; // as /proc/PID/cgroup shows it
    bool is_v1;
    uint64_t inode; // tells it from a later one with its name
};

// `text` is its folder or its name, and `mounts` is what /proc/self/mountinfo holds.
bool cgroup_find(struct cgroup *cgroup, const char *text, const char *mounts, GError **error);
void cgroup_deinit(struct cgroup *cgroup);

// Appends the pids in it and below it, as uint32_t. Those outside our PID namespace are left out.
void cgroup_list(const struct cgroup *cgroup, GArray *pids);

bool cgroup_has(const struct cgroup *cgroup, uint32_t pid);
bool cgroup_is_removed(const struct cgroup *cgroup);
