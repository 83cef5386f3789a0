// Follows the system calls of each thread, and the descriptors of each process.
#pragma once

#include "record/probes/probe_list.h"
#include "record/probes/probe_output.h"

// `recorded` has RECORDED_ flags. The output must outlive the result.
struct calls *calls_new(uint32_t recorded, struct probe_output *output);

// Writes the calls that are still open, as of the last advance.
void calls_free(struct calls *calls);

// Takes the samples of the ROLE_CALL_ probes.
void calls_take(struct calls *calls, const struct listed_probe *probe, struct place place,
                const struct perf_record *sample);

// After a loss, neither a descriptor nor an open call can be trusted.
void calls_forget(struct calls *calls);

// As in probes.h.
void calls_advance(struct calls *calls, int64_t until_ns);
void calls_adopt(struct calls *calls, uint32_t pid);
void calls_fork(struct calls *calls, uint32_t parent_pid, uint32_t child_pid);
void calls_exec(struct calls *calls, uint32_t pid, int64_t time_ns);
void calls_end_thread(struct calls *calls, struct place place);
void calls_end_process(struct calls *calls, uint32_t pid);
