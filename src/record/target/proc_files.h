// What /proc says about a process: see proc(5). Each gives nothing for one that has gone.
#pragma once

#include "base/id_map.h"

#include <stdbool.h>

// The kernel appends this to the path of a file that has been unlinked.
#define PROC_DELETED " (deleted)"

// The file /proc/PID/NAME. `size` may be NULL.
char *proc_file_read(uint32_t pid, const char *name, size_t *size);

// The number on the line that starts with `key`, or 0. `text` may be NULL.
uint64_t proc_number_after(const char *text, const char *key);

struct proc_stat {
    char state;
    uint32_t parent, thread_count;
    uint64_t cpu_ticks, start_ticks;
    uint64_t children_ticks; // of those that it has waited for
    uint64_t resident_pages;
};

struct proc_stat proc_stat_read(uint32_t pid);

// The same but with only the first thread's CPU time, which spares the kernel a sum over them all.
struct proc_stat proc_stat_glance(uint32_t pid);

// A first thread that has exited is a zombie too, while the others may go on.
bool proc_stat_has_exited(struct proc_stat stat);

enum {
    THREAD_NAME_BYTES = 16
}; // the kernel's limit, with the terminator

struct proc_thread {
    char state; // 0 if it has gone
    bool has_exited;
    char name[THREAD_NAME_BYTES];
};

struct proc_thread proc_thread_read(uint32_t pid, uint32_t tid);

// How far its CLOCK_MONOTONIC is ahead of the machine's, in a time namespace.
int64_t proc_clock_offset_ns(uint32_t pid);

// A pid or a tid, or 0 if the text is neither.
uint32_t proc_id_parse(const char *text);

// As uint32_t. A list of threads can lack one if another exits while it is made.
GArray *proc_process_ids(void);
GArray *proc_thread_ids(uint32_t pid);

// The pid, or if the first thread has exited, another through which /proc still shows the process.
uint32_t proc_live_thread(uint32_t pid);

// Whether we lack the right to inspect it.
bool proc_is_closed_to_us(uint32_t pid);

// As the process would spell it, even if the file has since been deleted.
char *proc_program_path(uint32_t pid);

char *proc_name(uint32_t pid);
GStrv proc_arguments(uint32_t pid);
bool proc_descends_from(uint32_t pid, uint32_t ancestor);

// Whether the process is in a PID namespace below ours, where it knows its threads by other ids.
bool proc_has_inner_ids(uint32_t pid);

// The tid by which a thread knows itself; 0 if that is ours, or it has gone.
uint32_t proc_inner_tid(uint32_t pid, uint32_t tid);

// The pid by which the process knows itself.
uint32_t proc_own_pid(uint32_t pid);

// Whether a thread of this name is on a processor, or waits for one.
bool proc_has_running_thread(uint32_t pid, const char *name);

// Adds our id for each of its threads, by the inner one.
void proc_thread_ids_read(uint32_t pid, struct id_map *tid_by_inner);

struct proc_mapping {
    uint64_t start, end, offset, inode, device;
    char *path; // named as perf_event names it
};

GArray *proc_executable_mappings(uint32_t pid);

// A number under /proc/sys/kernel, or `otherwise`.
int64_t proc_kernel_setting(const char *name, int64_t otherwise);
