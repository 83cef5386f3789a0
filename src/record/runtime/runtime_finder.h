// Finds the .NET processes that are in a scope, and those that start in it or enter it.
//
// A starting runtime names its threads, and thread ids are handed out in order, so only the newest
// need a look, however many processes there are. The scope's list is read less often. Where the
// kernel's sampler follows a family of processes, it tells of their threads, and neither is needed.
#pragma once

#include "record/pace.h"
#include "record/target/process_table.h"
#include "record/target/scope.h"

// Zeroed but for the first group, it is ready.
struct runtime_finder {
    const struct scope *scope;
    void (*found)(void *state, uint32_t pid, bool is_new);
    bool (*is_known)(void *state, uint32_t pid);
    void *state;
    const struct process_table
        *family; // NULL unless the sampler follows one; set it after the first look

    uint32_t last_id;         // that the kernel had handed out at the last look
    VECTOR(uint32_t) unnamed; // threads that were new then
    struct id_map listed;     // pids
    struct pace listing;
};

void runtime_finder_deinit(struct runtime_finder *finder);

// Call some ten times a second. The first call finds all that are there.
void runtime_finder_look(struct runtime_finder *finder);
