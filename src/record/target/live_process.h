// A process under recording, from its fork or exec to its exit or next exec.
//
// It is counted by reference: events that wait to be written keep it beyond its end.
#pragma once

#include "base/id_map.h"
#include "record/target/address_space.h"
#include "record/target/managed_code.h"
#include "record/target/proc_files.h"
#include "symbols/stack_walk.h"

struct live_thread {
    uint32_t tid;
    char name[THREAD_NAME_BYTES];
    uint64_t sample_count;
    bool is_running; // as opposed to exited, or known only from a late event

    bool is_born_in_sight, is_exiting;
    int64_t seen_ns;     // when the kernel last reported it
    uint32_t kernel_tid; // see scheduler.h

    // See standing_waits.h.
    int64_t unknown_since_ns, first_switch_ns;
    bool was_runnable;

    bool is_stale; // see process_table_tidy

    VECTOR(int64_t) unsampled_ns; // by CPU: see kernel_time.h

    // For the writer.
    uint32_t written_segment, written_id;
    int64_t first_written_ns;
    bool is_name_written;
};

// The outermost frames of a whole stack, innermost first: libc's, and the program's entry point.
enum {
    START_FRAMES = 3,
    THREAD_STARTS = 8
};

struct thread_start {
    uint64_t frames[START_FRAMES];
};

struct live_process {
    uint32_t pid;
    char *name;
    char *application;   // that `dotnet` runs, or NULL
    char *command_line;  // NULL if the process was gone before we could read it
    GHashTable *threads; // struct live_thread by tid
    unsigned running_threads;
    bool are_threads_known; // and so that count means something
    int64_t last_end_ns;    // of any of its threads
    bool is_found;          // in /proc, since we did not see it start
    bool was_there;         // before the recording
    uint32_t parent_pid;    // if we saw the fork
    struct address_space space;
    struct managed_code managed;
    bool has_run_user_code;
    bool is_copy; // forked, with no exec since
    int64_t unsampled_ns;
    bool has_inner_ids; // see proc_files.h; known once its runtime has connected
    struct id_map tid_by_inner;

    // What walks have learnt about addresses.
    struct id_map facts_by_address;
    VECTOR(struct code_facts) facts;
    struct thread_start starts[THREAD_STARTS];
    unsigned start_count;

    // For the writer.
    bool *is_pid_written; // counted by reference, and shared across an exec
    uint32_t written_segment, kernel_written_segment, labels_written_segment;
    struct id_map named_addresses; // those that this segment already names
};

struct live_process *live_process_new(uint32_t pid, const char *name);
struct live_process *live_process_ref(struct live_process *process);
void live_process_unref(struct live_process *process);

// What messages call it.
static inline const char *live_process_title(const struct live_process *process)
{
    return process->application ?: process->name;
}

// Notes that an exec has made `process` of `before`.
void live_process_follow(struct live_process *process, const struct live_process *before);

// Adds the thread if it is new.
struct live_thread *live_process_thread(struct live_process *process, uint32_t tid);

// NULL unless it is running.
struct live_thread *live_process_running_thread(const struct live_process *process, uint32_t tid);

void live_thread_rename(struct live_thread *thread, const char *name);

// Forgets the thread unless its tid has come into use again.
void live_process_drop_thread(struct live_process *process, uint32_t tid);

// Call when an address may no longer hold the code that it did.
void live_process_forget_addresses(struct live_process *process);

// `tid` is any of its threads.
void live_process_map(struct live_process *process, struct code_files *files, uint32_t tid,
                      const struct proc_mapping *mapping, int64_t time_ns);

// Also completes a name that the kernel cut short.
void live_process_set_arguments(struct live_process *process, const char *const *arguments);

// These ask /proc, and change nothing if the process has gone.
void live_process_read_command_line(struct live_process *process);
void live_process_read_mappings(struct live_process *process, struct code_files *files,
                                int64_t time_ns);
