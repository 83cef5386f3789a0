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
    SAMPLES_IN_RING = 64,         // at least, where the ring has to be small
    BESIDE_STACK_BYTES = 2 << 10, // in a sample, with the longest chain
};

// The kernel lets events share a ring only if they share a clock.
static struct perf_event_attr idle_attributes(const struct perf_ring_settings *settings)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .disabled = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC, // the runtime's clock
        .watermark = true,
        .wakeup_watermark = settings->ring_bytes / 4,
        .exclude_hv = true,
        .exclude_kernel = !settings->sees_kernel,
        .exclude_callchain_kernel = !settings->sees_kernel,
    };
}

static void cpu_attributes_set(struct perf_event_attr *attributes,
                               const struct perf_ring_settings *settings)
{
    attributes->mmap = attributes->mmap2 = attributes->task = true;
    attributes->comm = attributes->comm_exec = true;
    if (settings->interval_ns == 0)
        return;
    attributes->config = PERF_COUNT_SW_CPU_CLOCK;
    attributes->sample_period = settings->interval_ns;
    attributes->sample_stack_user =
        CLAMP(settings->ring_bytes / SAMPLES_IN_RING, LEAST_STACK_COPY_BYTES, STACK_COPY_BYTES);
    attributes->context_switch = settings->reports_switches || !settings->sees_kernel;
    attributes->exclude_idle = scope_is_cpu_wide(settings->scope);
}

static void probe_attributes_set(struct perf_event_attr *attributes, const struct probe *probe)
{
    attributes->type = probe->type;
    attributes->config = probe->config;
    attributes->sample_period = probe->period;
    attributes->sample_stack_user = probe->stack_bytes;
    attributes->sample_type |= probe->has_address ? PERF_SAMPLE_ADDR : 0;
    attributes->exclude_hv = false; // some processors' counters refuse it
}

static struct perf_event_attr attributes_of(const struct perf_ring_settings *settings)
{
    struct perf_event_attr attributes = idle_attributes(settings);
    attributes.sample_type = PERF_RECORD_SAMPLE_TYPE | PERF_SAMPLE_ID;
    attributes.sample_regs_user = PERF_RECORD_USER_REGISTERS;
    attributes.sample_stack_user = settings->kind == RING_TIMERS ? 0 : LEAST_STACK_COPY_BYTES;
    attributes.sample_id_all = true;
    attributes.disabled = attributes.enable_on_exec = settings->scope == SCOPE_COMMAND;
    attributes.inherit = !scope_is_cpu_wide(settings->scope);
    if (settings->kind == RING_CPU) {
        cpu_attributes_set(&attributes, settings);
    } else if (settings->kind == RING_PROBE) {
        probe_attributes_set(&attributes, settings->probe);
    } else if (settings->kind == RING_EXITS) {
        // An exiting thread writes to the ring of every CPU, which is not safe beside samples.
        attributes.config = PERF_COUNT_SW_CPU_CLOCK;
        attributes.inherit_stat = true;
    } else {
        attributes.type = settings->tracepoint ? PERF_TYPE_TRACEPOINT : PERF_TYPE_SOFTWARE;
        attributes.config = settings->tracepoint ?: PERF_COUNT_SW_CONTEXT_SWITCHES;
        attributes.sample_period = 1;
    }
    if (attributes.type == PERF_TYPE_TRACEPOINT)
        attributes.sample_type |= PERF_SAMPLE_RAW;
    if (attributes.sample_stack_user == 0)
        attributes.exclude_callchain_kernel = attributes.exclude_callchain_user = true;
    return attributes;
}

static int event_open(struct perf_event_attr attributes, int target, uint32_t cpu, unsigned flags)
{
    return (int)syscall(SYS_perf_event_open, &attributes, target, cpu, -1,
                        (unsigned long)flags | PERF_FLAG_FD_CLOEXEC);
}

static void close_keeping_errno(int fd)
{
    int cause = errno;
    close(fd);
    errno = cause;
}

enum ring_status perf_ring_open(struct perf_ring *ring, uint32_t cpu,
                                const struct perf_ring_settings *settings)
{
    int fd = event_open(idle_attributes(settings), 0, cpu, 0);
    if (fd < 0)
        return RING_NO_EVENT;
    void *memory =
        mmap(NULL, getpagesize() + settings->ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) {
        close_keeping_errno(fd);
        return RING_NO_MEMORY;
    }
    *ring = (struct perf_ring){*settings, attributes_of(settings), cpu, fd, memory};
    return RING_OPEN;
}

void perf_ring_deinit(struct perf_ring *ring)
{
    munmap(ring->control, getpagesize() + ring->settings.ring_bytes);
    close(ring->fd);
    vector_deinit(&ring->joined);
}

int perf_ring_event_open(const struct perf_ring *ring, int target)
{
    const struct perf_ring_settings *settings = &ring->settings;
    int fd = event_open(ring->attributes, target, ring->cpu,
                        settings->scope == SCOPE_CGROUP ? PERF_FLAG_PID_CGROUP : 0);
    if (fd < 0)
        return -1;
    // This only saves work: the kernel's own timers, our sampling's among them, are pinned.
    if (settings->kind == RING_TIMERS)
        ioctl(fd, PERF_EVENT_IOC_SET_FILTER, "mode < 2");
    const char *filter = settings->probe ? settings->probe->filter : NULL;
    if (!filter || ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter) == 0)
        return fd;
    close_keeping_errno(fd);
    return -1;
}

bool perf_ring_connect(const struct perf_ring *ring, int event_fd)
{
    return ioctl(event_fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0;
}

static void room_note(struct perf_ring *ring)
{
    uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    size_t needed_bytes = ring->attributes.sample_stack_user + BESIDE_STACK_BYTES;
    if (head != ring->seen_head)
        ring->is_left_full =
            head - ring->control->data_tail + needed_bytes > ring->settings.ring_bytes;
    ring->seen_head = head;
}

struct bytes perf_ring_peek(struct perf_ring *ring)
{
    uint64_t tail = ring->control->data_tail;
    if (tail == __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE))
        return (struct bytes){0};

    // Records are aligned to 8 bytes, so a header never wraps.
    const uint8_t *data = (const uint8_t *)ring->control + getpagesize();
    size_t offset = tail & (ring->settings.ring_bytes - 1);
    size_t size = ((const struct perf_event_header *)(data + offset))->size;
    size_t to_end = ring->settings.ring_bytes - offset;
    if (size <= to_end)
        return (struct bytes){data + offset, size};
    ring->joined.count = 0;
    buffer_put(&ring->joined, (struct bytes){data + offset, to_end});
    buffer_put(&ring->joined, (struct bytes){data, size - to_end});
    return buffer_bytes(&ring->joined);
}

void perf_ring_drop(struct perf_ring *ring, struct bytes record)
{
    room_note(ring);
    __atomic_store_n(&ring->control->data_tail, ring->control->data_tail + record.size,
                     __ATOMIC_RELEASE);
}
