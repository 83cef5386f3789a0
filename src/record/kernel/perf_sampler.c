#include "record/kernel/perf_sampler.h"

#include "record/clock.h"
#include "record/kernel/perf_ring.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    LARGEST_RING_BYTES = 8 << 20,
    SMALLEST_RING_BYTES = 64 << 10,
    ALL_RINGS_BYTES = 32 << 20, // they count as our memory
    BATCH_LIMIT_BYTES = 16 << 20,
    DRAIN_EVERY_MS = 100,
};

struct queued_record {
    struct perf_record record; // its text, chain and stack are in the batch's data, in that order
    size_t data_offset;
    uint32_t cpu;
};

struct batch {
    VECTOR(struct queued_record) records;
    byte_buffer data;
    uint64_t lost_count;
    int64_t until_ns;
};

struct perf_sampler {
    VECTOR(struct perf_ring) rings;
    bool sees_kernel;
    int ready_fd, stop_fd;
    GThread *thread;

    GMutex lock; // guards the rings' tails and `filling`
    struct batch filling;
    struct batch taken;
};

static void batch_add(struct batch *batch, const struct perf_record *record, uint32_t cpu)
{
    size_t size = batch->data.count + batch->records.count * sizeof(struct queued_record);
    bool is_expendable = record->type == PERF_RECORD_SAMPLE || record->type == PERF_RECORD_SWITCH;
    if (size > BATCH_LIMIT_BYTES && is_expendable) {
        batch->lost_count++;
        return;
    }
    vector_push(&batch->records, (struct queued_record){*record, batch->data.count, cpu});
    buffer_put(&batch->data, record->text);
    buffer_put(&batch->data, record->chain);
    buffer_put(&batch->data, record->stack);
}

// Later records stay behind: one may depend on a record that reaches a ring we have just emptied.
static void rings_drain(struct perf_sampler *sampler)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&sampler->lock);
    int64_t now_ns = sampler->filling.until_ns = clock_now_ns();
    for (size_t i = 0; i < sampler->rings.count; i++) {
        struct perf_ring *ring = &sampler->rings.items[i];
        for (struct bytes bytes; (bytes = perf_ring_peek(ring)).size > 0;) {
            struct perf_record record;
            if (!perf_record_read(bytes, &record))
                sampler->filling.lost_count++;
            else if (record.time_ns > now_ns)
                break;
            else
                batch_add(&sampler->filling, &record, ring->cpu);
            perf_ring_drop(ring, bytes);
        }
    }
}

static void *drain_thread(void *state)
{
    struct perf_sampler *sampler = state;
    size_t count = sampler->rings.count;
    g_autofree struct pollfd *watched = g_new0(struct pollfd, count + 1);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){sampler->rings.items[i].fd, POLLIN};
    watched[count] = (struct pollfd){sampler->stop_fd, POLLIN};

    while (!watched[count].revents) {
        poll(watched, count + 1, DRAIN_EVERY_MS);
        for (size_t i = 0; i < count; i++) {
            if (watched[i].revents & POLLHUP) // its last process has exited
                watched[i].fd = -1;
        }
        rings_drain(sampler);
        eventfd_write(sampler->ready_fd, 1);
    }
    return NULL;
}

static void rings_close(struct perf_sampler *sampler)
{
    int cause = errno;
    for (size_t i = 0; i < sampler->rings.count; i++)
        perf_ring_deinit(&sampler->rings.items[i]);
    vector_deinit(&sampler->rings);
    errno = cause;
}

static enum ring_status rings_open(struct perf_sampler *sampler,
                                   const struct perf_ring_settings *settings)
{
    for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
        struct perf_ring ring;
        enum ring_status status = perf_ring_open(&ring, (uint32_t)cpu, settings);
        if (status == RING_OPEN) {
            vector_push(&sampler->rings, ring);
        } else if (status != RING_NO_EVENT || errno != ENODEV) { // that is an offline CPU
            rings_close(sampler);
            return status;
        }
    }
    return sampler->rings.count > 0 ? RING_OPEN : RING_NO_EVENT;
}

// Settles for less, step by step: no kernel code, then rings within the limit on locked memory.
static bool rings_open_best(struct perf_sampler *sampler, struct perf_ring_settings settings,
                            GError **error)
{
    settings.sees_kernel = true;
    settings.ring_bytes = LARGEST_RING_BYTES;
    while (settings.ring_bytes * sysconf(_SC_NPROCESSORS_CONF) > ALL_RINGS_BYTES &&
           settings.ring_bytes > SMALLEST_RING_BYTES * 8)
        settings.ring_bytes /= 2;

    for (enum ring_status status; (status = rings_open(sampler, &settings)) != RING_OPEN;) {
        if (status == RING_NO_EVENT && settings.sees_kernel)
            settings.sees_kernel = false;
        else if (status == RING_NO_MEMORY && settings.ring_bytes > SMALLEST_RING_BYTES)
            settings.ring_bytes /= 2;
        else if (status == RING_NO_MEMORY)
            return fail_errno(error, "no locked memory is left for perf_event (see `ulimit -l`)");
        else
            return fail_errno(error, "perf_event_open");
    }
    sampler->sees_kernel = settings.sees_kernel;
    return true;
}

bool perf_sampler_open(uint32_t pid, int64_t interval_ns, struct perf_sampler **opened,
                       GError **error)
{
#ifndef __x86_64__
    return fail_with(error, "stacks can be unwound only on x86-64");
#endif
    struct perf_sampler *sampler = g_new0(struct perf_sampler, 1);
    g_mutex_init(&sampler->lock);
    sampler->ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    sampler->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (!rings_open_best(sampler, (struct perf_ring_settings){pid, interval_ns}, error)) {
        perf_sampler_free(sampler);
        return false;
    }
    sampler->thread = g_thread_new("perf rings", drain_thread, sampler);
    *opened = sampler;
    return true;
}

void perf_sampler_stop(struct perf_sampler *sampler)
{
    for (size_t i = 0; i < sampler->rings.count; i++)
        ioctl(sampler->rings.items[i].fd, PERF_EVENT_IOC_DISABLE, 0);
    eventfd_write(sampler->stop_fd, 1);
    g_clear_pointer(&sampler->thread, g_thread_join);
}

static void batch_deinit(struct batch *batch)
{
    vector_deinit(&batch->records);
    vector_deinit(&batch->data);
}

void perf_sampler_free(struct perf_sampler *sampler)
{
    perf_sampler_stop(sampler);
    rings_close(sampler);
    close(sampler->ready_fd);
    close(sampler->stop_fd);
    g_mutex_clear(&sampler->lock);
    batch_deinit(&sampler->filling);
    batch_deinit(&sampler->taken);
    g_free(sampler);
}

bool perf_sampler_sees_kernel(const struct perf_sampler *sampler)
{
    return sampler->sees_kernel;
}

int64_t perf_sampler_cpu_ns(const struct perf_sampler *sampler)
{
    int64_t total_ns = 0;
    for (size_t i = 0; i < sampler->rings.count; i++) {
        int64_t count;
        if (read(sampler->rings.items[i].fd, &count, sizeof count) == sizeof count)
            total_ns += count;
    }
    return total_ns;
}

int perf_sampler_fd(const struct perf_sampler *sampler)
{
    return sampler->ready_fd;
}

static int compare_times(const void *left, const void *right, void *state G_GNUC_UNUSED)
{
    const struct queued_record *a = left, *b = right;
    return compare_values(a->record.time_ns, b->record.time_ns);
}

int64_t perf_sampler_take(struct perf_sampler *sampler, bool up_to_now,
                          perf_record_handler *handler, void *state)
{
    eventfd_t signals;
    eventfd_read(sampler->ready_fd, &signals);
    if (up_to_now)
        rings_drain(sampler);
    struct batch *batch = &sampler->taken;
    struct batch empty = *batch;
    empty.records.count = empty.data.count = empty.lost_count = 0;
    g_mutex_lock(&sampler->lock);
    *batch = sampler->filling;
    empty.until_ns = batch->until_ns;
    sampler->filling = empty;
    g_mutex_unlock(&sampler->lock);

    // This sort is stable, which records of the same instant need.
    g_qsort_with_data(batch->records.items, (int)batch->records.count, sizeof(struct queued_record),
                      compare_times, NULL);
    for (size_t i = 0; i < batch->records.count; i++) {
        struct queued_record *queued = &batch->records.items[i];
        struct perf_record *record = &queued->record;
        record->text.data = batch->data.items + queued->data_offset;
        record->chain.data = record->text.data + record->text.size;
        record->stack.data = record->chain.data + record->chain.size;
        handler(state, record, queued->cpu);
    }
    if (batch->lost_count > 0) {
        struct perf_record lost = {.type = PERF_RECORD_LOST, .time_ns = batch->until_ns};
        lost.lost_count = batch->lost_count;
        handler(state, &lost, 0);
    }
    return batch->until_ns;
}
