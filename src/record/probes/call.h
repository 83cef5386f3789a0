// One system call of one thread, put together from the samples of several probes.
#pragma once

#include "base/buffer.h"
#include "formats/perfdata/record.h"
#include "record/output/segment.h"
#include "record/probes/call_kinds.h"
#include "record/probes/descriptor.h"

enum {
    CALL_ARGUMENTS = 6
};

// The fields of raw_syscalls:sys_enter.
struct call_request {
    uint64_t number, arguments[CALL_ARGUMENTS];
};

// Zeroed, it is empty.
struct call {
    struct place place; // with a reference to the process once it has begun; the time is its end's
    int64_t start_ns;
    struct call_request request;
    struct call_kind kind;
    struct descriptor *from, *to; // references, or NULL; an open gives `to`

    int64_t result; // a negative errno, as the kernel has it
    bool is_unfinished;
    bool has_socket_bytes;
    uint64_t socket_bytes;
    uint64_t old_break; // of the heap, for a brk; 0 if it is not known

    // These may come before the entry does, and so say whose they are.
    struct call_request stack_request;
    struct perf_record sample; // its type is 0 if there is none
    byte_buffer sample_data;
    uint64_t path_address;
    char *path; // perhaps cut, and then ending with "..."
};

// Leaves it empty, but for room in `sample_data`.
void call_clear(struct call *call);
void call_deinit(struct call *call);

// Without its path, and unless wanted without its stack.
struct call call_copy(const struct call *call, bool wants_stack);

void call_keep_sample(struct call *call, const struct perf_record *sample);

// NULL if it was lost.
const struct perf_record *call_sample(const struct call *call);

// `position` counts from 1, and 0 gives 0.
static inline uint64_t call_argument(const struct call *call, unsigned position)
{
    return position > 0 ? call->request.arguments[position - 1] : 0;
}

// The errno, or 0.
static inline int call_error(const struct call *call)
{
    return call->result < 0 && call->result >= -4095 ? (int)-call->result : 0;
}

// What was at this address and after it as the call began, as far as its copy of the stack has it.
struct bytes call_memory(const struct call *call, uint64_t address);

// The caller frees its text.
struct given_path call_path(const struct call *call);
