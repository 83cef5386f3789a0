// The CPU time and memory of a changing set of processes, read again and again.
#pragma once

#include "record/trigger/cpu_window.h"
#include "record/trigger/trigger.h"

struct process_load {
    struct process_names names; // with only the pid, unless the trigger is limited to a process
    bool is_admitted;
    struct cpu_window cpu;
    uint64_t resident_bytes;
    int64_t passed_since_ns; // for the caller; 0 at first

    uint32_t parent;
    uint64_t start_ticks, round;
    int64_t own_ns, children_ns, stat_ns;
    int64_t newly_reaped_ns, reaped_ns; // by which children_ns grew at this reading, and the last
    int64_t owed_ns; // of children that have gone: counted already, and due in children_ns
};

// Zeroed, it has no readings.
struct process_loads {
    GHashTable *by_pid; // of struct process_load
    uint64_t round;
    uint64_t boot_ticks; // when they were last listed, on the clock of their start times
    int64_t listed_ns;
    bool counts_children;
    int64_t capacity_ns; // the most CPU time that the last interval can have held

    // Of those that the trigger admits.
    unsigned count;
    uint64_t resident_bytes;
    struct cpu_reading cpu; // with the time of children that came and went
};

void process_loads_deinit(struct process_loads *loads);

// Reads the processes of the trigger's scope.
void process_loads_read(struct process_loads *loads, struct trigger *trigger, int64_t now_ns);
