// The processes that are being recorded now, by pid.
#pragma once

#include "record/target/live_process.h"

struct process_table {
    GHashTable *by_pid;
    struct code_files *files;
    uint64_t start_ticks; // of the recording, as /proc counts
    int64_t tidied_ns;
};

void process_table_init(struct process_table *table);

// Every other reference to a process must be gone.
void process_table_deinit(struct process_table *table);

struct live_process *process_table_find(const struct process_table *table, uint32_t pid);

// Takes the place of any process with this pid.
struct live_process *process_table_add(struct process_table *table, uint32_t pid, const char *name);

// The process with this pid; one whose start we missed is read from /proc.
struct live_process *process_table_get(struct process_table *table, uint32_t pid, int64_t time_ns);

void process_table_remove(struct process_table *table, const struct live_process *process);

// For when changes have gone unreported.
void process_table_read_mappings(struct process_table *table, int64_t time_ns);

// Now and then, forgets unused files, and threads that only a runtime told of and that have gone.
void process_table_tidy(struct process_table *table, int64_t now_ns);
