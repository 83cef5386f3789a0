#include "record/kernel/perf_ring.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    // A throw puts over 20 KB of the runtime's frames between a sample and the managed code.
    STACK_COPY_BYTES = 32 << 10,
    LEAST_STACK_COPY_BYTES = 8 << 10,
    SAMPLES_IN_RING = 64, // at least, where the ring has to be small
};

static struct perf_event_attr attributes_of(const struct perf_ring_settings *settings)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_type = PERF_RECORD_SAMPLE_TYPE,
        .sample_regs_user = PERF_RECORD_USER_REGISTERS,
        .sample_stack_user = LEAST_STACK_COPY_BYTES,
        .sample_id_all = true,
        .disabled = true,
        .enable_on_exec = true,
        .inherit = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC, // the runtime's clock
        .watermark = true,
        .wakeup_watermark = settings->ring_bytes / 4,
        .exclude_hv = true,
        .exclude_kernel = !settings->sees_kernel,
        .exclude_callchain_kernel = !settings->sees_kernel,
    };
    if (settings->kind == RING_CPU) {
        attributes.sample_period = settings->interval_ns;
        attributes.sample_stack_user =
            CLAMP(settings->ring_bytes / SAMPLES_IN_RING, LEAST_STACK_COPY_BYTES, STACK_COPY_BYTES);
        attributes.mmap = attributes.mmap2 = attributes.task = true;
        attributes.comm = attributes.comm_exec = true;
        attributes.context_switch = settings->reports_switches || !settings->sees_kernel;
    } else if (settings->kind == RING_EXITS) {
        // An exiting thread writes to the ring of every CPU, which is not safe beside samples.
        attributes.inherit_stat = true;
    } else if (settings->tracepoint == 0) {
        attributes.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
        attributes.sample_period = 1;
    } else {
        attributes.type = PERF_TYPE_TRACEPOINT;
        attributes.config = settings->tracepoint;
        attributes.sample_period = 1;
        attributes.sample_type |= PERF_SAMPLE_RAW;
    }
    if (settings->kind == RING_TIMERS) {
        attributes.sample_stack_user = 0;
        attributes.exclude_callchain_kernel = attributes.exclude_callchain_user = true;
    }
    return attributes;
}

enum ring_status perf_ring_open(struct perf_ring *ring, uint32_t cpu,
                                const struct perf_ring_settings *settings)
{
    struct perf_event_attr attributes = attributes_of(settings);
    int fd = (int)syscall(SYS_perf_event_open, &attributes, settings->pid, cpu, -1,
                          PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return RING_NO_EVENT;
    // This only saves work: the kernel's own timers, our sampling's among them, are pinned.
    if (settings->kind == RING_TIMERS)
        ioctl(fd, PERF_EVENT_IOC_SET_FILTER, "mode < 2");
    void *memory =
        mmap(NULL, getpagesize() + settings->ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) {
        int cause = errno;
        close(fd);
        errno = cause;
        return RING_NO_MEMORY;
    }
    *ring = (struct perf_ring){fd,  settings->kind, settings->tracepoint != 0,
                               cpu, memory,         settings->ring_bytes};
    return RING_OPEN;
}

void perf_ring_deinit(struct perf_ring *ring)
{
    munmap(ring->control, getpagesize() + ring->size);
    close(ring->fd);
    vector_deinit(&ring->joined);
}

struct bytes perf_ring_peek(struct perf_ring *ring)
{
    uint64_t tail = ring->control->data_tail;
    if (tail == __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE))
        return (struct bytes){0};

    // Records are aligned to 8 bytes, so a header never wraps.
    const uint8_t *data = (const uint8_t *)ring->control + getpagesize();
    size_t offset = tail & (ring->size - 1);
    size_t size = ((const struct perf_event_header *)(data + offset))->size;
    size_t to_end = ring->size - offset;
    if (size <= to_end)
        return (struct bytes){data + offset, size};
    ring->joined.count = 0;
    buffer_put(&ring->joined, (struct bytes){data + offset, to_end});
    buffer_put(&ring->joined, (struct bytes){data, size - to_end});
    return buffer_bytes(&ring->joined);
}

void perf_ring_drop(struct perf_ring *ring, struct bytes record)
{
    __atomic_store_n(&ring->control->data_tail, ring->control->data_tail + record.size,
                     __ATOMIC_RELEASE);
}
