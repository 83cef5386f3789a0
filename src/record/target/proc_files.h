// What /proc says about a process: see proc(5). Each gives nothing for one that has gone.
#pragma once

#include "base/id_map.h"

#include <stdbool.h>

char *proc_name(uint32_t pid);
GStrv proc_arguments(uint32_t pid);
bool proc_descends_from(uint32_t pid, uint32_t ancestor);

// Whether the process is in a PID namespace below ours, where it knows its threads by other ids.
bool proc_has_inner_ids(uint32_t pid);

// Adds our id for each of its threads, by the inner one.
void proc_thread_ids_read(uint32_t pid, struct id_map *tid_by_inner);

struct proc_mapping {
    uint64_t start, end, offset, inode;
    char *path; // named as perf_event names it
};

GArray *proc_executable_mappings(uint32_t pid);

// A number under /proc/sys/kernel, or `otherwise`.
int64_t proc_kernel_setting(const char *name, int64_t otherwise);
