// Keeps the process table in step with the kernel's records: forks, execs, mappings and exits.
// What was there before them is read from /proc when it is first met.
#pragma once

#include "record/kernel/scheduler.h"
#include "record/kernel/standing_waits.h"
#include "record/output/recording.h"
#include "record/target/process_table.h"

// Zeroed from `ending` on, it is ready.
struct tasks {
    const struct scope *scope;
    struct process_table *processes;
    struct recording *recording;
    struct scheduler *scheduler;
    struct standing_waits *waits;
    struct probes *probes;
    const char *const *command; // NULL once it has started

    VECTOR(struct place) ending;    // threads that end once they are quiet, oldest first
    struct live_process *outsiders; // see tasks_outside
    uint32_t mentioned_segment;     // see census.c
};

void tasks_deinit(struct tasks *tasks);

// The process, with all the threads that it has now, if we have not met it before.
struct live_process *tasks_meet_process(struct tasks *tasks, uint32_t pid, int64_t time_ns);

// Where the record's thread is. It has no process if that cannot be told.
struct place tasks_meet(struct tasks *tasks, const struct perf_record *record, uint32_t cpu);

// The one place for all that has pid 0: the idle task, and whatever our PID namespace hides.
struct place tasks_outside(struct tasks *tasks, uint32_t cpu, int64_t time_ns);

void tasks_fork(struct tasks *tasks, const struct perf_record *record, uint32_t cpu);
struct place tasks_exec(struct tasks *tasks, const struct perf_record *record, uint32_t cpu);
void tasks_map(struct tasks *tasks, struct place place, const struct perf_record *record);
void tasks_exit(struct tasks *tasks, struct place place);

// Ends a thread that /proc no longer lists at the place's time, unless a later record is its own.
void tasks_miss(struct tasks *tasks, struct place place);

// Call it when all records up to this time have been handled.
void tasks_advance(struct tasks *tasks, int64_t until_ns);

// Ends every wait, since nothing is known of any thread after this time.
void tasks_stop(struct tasks *tasks, int64_t time_ns);
