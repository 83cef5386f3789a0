// What our own recordings say about themselves in their header: see docs/recording-format.md.
#pragma once

#include <stdint.h>

#define RECORDING_KEY_VERSION "Perfglass.Version"
#define RECORDING_KEY_INTERVAL "Perfglass.CpuIntervalNs"
#define RECORDING_KEY_RECORDED "Perfglass.Recorded"
#define RECORDING_KEY_DROPPED "Perfglass.Dropped"

// In a kernel event, it stands for the part of a path that is not known.
#define PATH_GAP "..."

// What was asked of each runtime and of the kernel, so that a trace without such events shows that
// none happened.
enum {
    RECORDED_GC = 1 << 0,
    RECORDED_ALLOCATIONS = 1 << 1,
    RECORDED_SURVIVAL = 1 << 2,
    RECORDED_CONTENTION = 1 << 3,
    RECORDED_EXCEPTIONS = 1 << 4,
    RECORDED_JIT = 1 << 5,
    RECORDED_REQUESTS = 1 << 6,
    RECORDED_TASKS = 1 << 7,
    RECORDED_PAGE_FAULTS = 1 << 8,
    RECORDED_FILE_IO = 1 << 9,
    RECORDED_DISK_IO = 1 << 10,
    RECORDED_NETWORK_IO = 1 << 11,
    RECORDED_MMAP = 1 << 12,
    RECORDED_SYSCALLS = 1 << 13,
    RECORDED_CPU_COUNTERS = 1 << 14,
    // Those that --kernel-events takes by these names.
    RECORDED_KERNEL_SOURCES = RECORDED_PAGE_FAULTS | RECORDED_FILE_IO | RECORDED_DISK_IO |
                              RECORDED_NETWORK_IO | RECORDED_MMAP | RECORDED_SYSCALLS,
};

// Words with spaces between them. The caller frees the text.
char *recorded_spell(uint32_t recorded);
uint32_t recorded_parse(const char *words);
