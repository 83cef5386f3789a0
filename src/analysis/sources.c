#include "analysis/sources.h"

#include "analysis/alloc/alloc_sources.h"
#include "analysis/cpu/cpu_sources.h"
#include "analysis/events/event_stacks.h"
#include "analysis/exceptions/exception_source.h"
#include "analysis/heap/tree_source.h"
#include "analysis/kernel/kernel_sources.h"
#include "analysis/locks/wait_sources.h"
#include "analysis/tasks/request_source.h"
#include "analysis/threads/thread_sources.h"

const struct source_kind source_kinds[] = {
    {"cpu", "CPU time; an estimate if only the runtime's sampler ran", cpu_source_build},
    {"samples", "every sample as it was taken, each counting 1", samples_source_build},
    {"thread-time", "wall-clock time of each thread, waiting included", thread_time_source_build},
    {"ready-thread", "the same, with the stacks that ended the waits", ready_thread_source_build},
    {"task-time", "the same, with tasks under the code that started them", task_time_source_build},
    {"request-time", "wall-clock time of requests, by route", request_time_source_build, true},
    {"contention", "time waiting for locks", contention_source_build, true},
    {"wait", "time waiting on events, semaphores, tasks and the like", wait_source_build, true},
    {"exceptions", "throws, by type and message", exception_source_build, true},
    {"alloc", "bytes allocated on the managed heap, by type", alloc_source_build, true},
    {"net-memory", "bytes allocated and not yet freed", net_memory_source_build, true},
    {"gen2-deaths", "bytes that generation 2 collections freed", gen2_deaths_source_build, true},
    {"page-faults", "page faults, minor and major", page_faults_source_build,
     .kernel_topic = RECORDED_PAGE_FAULTS},
    {"file-io", "bytes read and written, by file", file_io_source_build,
     .kernel_topic = RECORDED_FILE_IO},
    {"file-time", "time opening, reading, writing and syncing files", file_time_source_build,
     .kernel_topic = RECORDED_FILE_IO},
    {"disk-io", "bytes sent to and asked of disks, by device", disk_io_source_build,
     .kernel_topic = RECORDED_DISK_IO},
    {"network-io", "bytes sent and received on sockets, by peer", network_io_source_build,
     .kernel_topic = RECORDED_NETWORK_IO},
    {"network-time", "time in the calls that send and receive", network_time_source_build,
     .kernel_topic = RECORDED_NETWORK_IO},
    {"mmap", "bytes mapped, by kind and file", mmap_source_build, .kernel_topic = RECORDED_MMAP},
    {"munmap", "bytes unmapped", munmap_source_build, .kernel_topic = RECORDED_MMAP},
    {"syscalls", "time in system calls, by name", syscalls_source_build,
     .kernel_topic = RECORDED_SYSCALLS},
    {"cpu-counter", "cycles, cache misses and the like; see --counter", cpu_counter_source_build,
     .kernel_topic = RECORDED_CPU_COUNTERS},
    {"events", "the events that --event, --where and --text choose", event_stacks_build},
    {"heap", "a snapshot's bytes, each under one chain of holders", heap_source_build,
     .needs_heap = true},
    {"retained", "a snapshot's bytes, each under what alone keeps it alive", retained_source_build,
     .needs_heap = true},
    {0},
};
