// The allocation events of a scan, which all three sources turn into their samples.
#pragma once

#include "analysis/alloc/allocation.h"
#include "model/scan.h"

struct birth {
    uint32_t type : 28; // in `type_names`
    uint32_t heap : 2;  // an enum heap_kind
    uint32_t is_tick : 1;
    uint32_t died_young : 1; // for the caller to set; it adds a frame
};

// Zeroed but for the first two, it is ready.
struct births {
    struct scan *scan;
    // Takes a sample for each event. Until births_name, its stack is the scan's and its count is
    // the size of the object.
    struct stack_source *source;

    VECTOR(struct birth) details; // by sample
    struct intern_table type_names;
    VECTOR(struct birth_process) processes;
};

void births_deinit(struct births *births);

// Gives the index of the new sample.
size_t births_add(struct births *births, const struct event *event,
                  const struct allocation *allocation);

// False for a tick of a process that also has samples, which would count the same bytes twice.
bool birth_counts(const struct births *births, size_t index);

// After the scan: gives each sample its final metric, count and stack, and the source its word on
// what kind of estimate it is.
void births_name(struct births *births);
