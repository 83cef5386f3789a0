// The records that the kernel writes to a perf_event ring: see perf_event_open(2).
#pragma once

#include "base/bytes.h"

#include <linux/perf_event.h>

// What every event that we open puts in a sample. The pid, tid, time and any id also end other
// records.
#define PERF_RECORD_SAMPLE_TYPE                                                                    \
    (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |          \
     PERF_SAMPLE_STACK_USER)

// rbx, rbp, rsp and rip, by their numbers in asm/perf_regs.h for x86.
#define PERF_RECORD_USER_REGISTERS (1 << 1 | 1 << 6 | 1 << 7 | 1 << 8)

struct perf_sample {
    bool has_registers; // of a 64-bit user program
    uint64_t bx, bp, sp, ip;
    uint64_t address;
};

struct perf_mapping {
    uint64_t start, size, offset, inode;
    uint32_t device_major, device_minor;
};

struct perf_record {
    uint32_t type; // enum perf_event_type
    uint16_t misc;
    uint32_t pid, tid;
    int64_t time_ns;
    uint64_t event_id; // of the event that was opened, from which this one may be inherited
    union {
        struct perf_sample sample;
        struct perf_mapping mapping;
        struct {
            uint32_t pid, tid;
        } parent;            // of a fork
        uint64_t lost_count; // of records
        uint64_t task_count; // of the event, in a thread that has exited
    };
    struct bytes text;  // a mapping's path or a thread's name, with its terminator; or raw data
    struct bytes chain; // 64-bit addresses and context marks, from the frame pointers
    struct bytes stack; // as much as the kernel could copy, from sample.sp up
};

// `bytes` is one whole record, into which the result points. To PERF_RECORD_SAMPLE_TYPE, its
// event's `sample_type` may add PERF_SAMPLE_ADDR, PERF_SAMPLE_ID and PERF_SAMPLE_RAW.
bool perf_record_read(struct bytes bytes, uint64_t sample_type, struct perf_record *record);
