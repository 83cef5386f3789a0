#include "record/kernel/perf_sampler.h"

#include "record/clock.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    BATCH_LIMIT_BYTES = 16 << 20,
    DRAIN_EVERY_MS = 100,
};

struct queued_record {
    struct perf_record record; // its text, chain and stack are in the batch's data, in that order
    size_t data_offset;
    uint32_t cpu;
    enum ring_kind kind;
};

struct batch {
    VECTOR(struct queued_record) records;
    byte_buffer data;
    uint64_t lost_counts[RING_KINDS];
    int64_t until_ns;
};

struct perf_sampler {
    struct ring_set set;
    int ready_fd, stop_fd;
    GThread *thread;

    GMutex lock; // guards the rings' tails and `filling`
    struct batch filling;
    struct batch taken;
};

static void batch_add(struct batch *batch, const struct perf_record *record,
                      const struct perf_ring *ring)
{
    size_t size = batch->data.count + batch->records.count * sizeof(struct queued_record);
    // The stacks of waits go first, since their times do not depend on them.
    size_t limit = record->type == PERF_RECORD_SWITCH   ? (size_t)2 * BATCH_LIMIT_BYTES
                   : record->type != PERF_RECORD_SAMPLE ? SIZE_MAX
                   : ring->kind == RING_CPU             ? BATCH_LIMIT_BYTES
                                                        : BATCH_LIMIT_BYTES * 3 / 4;
    if (size > limit) {
        batch->lost_counts[ring->kind]++;
        return;
    }
    vector_push(&batch->records,
                (struct queued_record){*record, batch->data.count, ring->cpu, ring->kind});
    buffer_put(&batch->data, record->text);
    buffer_put(&batch->data, record->chain);
    buffer_put(&batch->data, record->stack);
}

// Later records stay behind: one may depend on a record that reaches a ring we have just emptied.
static void rings_drain(struct perf_sampler *sampler)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&sampler->lock);
    int64_t now_ns = sampler->filling.until_ns = clock_now_ns();
    for (size_t i = 0; i < sampler->set.rings.count; i++) {
        struct perf_ring *ring = &sampler->set.rings.items[i];
        for (struct bytes bytes; (bytes = perf_ring_peek(ring)).size > 0;) {
            struct perf_record record;
            if (!(ring->has_raw ? perf_tracepoint_record_read : perf_record_read)(bytes, &record))
                sampler->filling.lost_counts[ring->kind]++;
            else if (record.time_ns > now_ns)
                break;
            else
                batch_add(&sampler->filling, &record, ring);
            perf_ring_drop(ring, bytes);
        }
    }
}

static void *drain_thread(void *state)
{
    struct perf_sampler *sampler = state;
    size_t count = sampler->set.rings.count;
    g_autofree struct pollfd *watched = g_new0(struct pollfd, count + 1);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){sampler->set.rings.items[i].fd, POLLIN};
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

bool perf_sampler_open(uint32_t pid, int64_t interval_ns, bool wants_switches,
                       struct perf_sampler **opened, GError **error)
{
#ifndef __x86_64__
    return fail_with(error, "stacks can be unwound only on x86-64");
#endif
    struct perf_sampler *sampler = g_new0(struct perf_sampler, 1);
    g_mutex_init(&sampler->lock);
    sampler->ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    sampler->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (!ring_set_open(&sampler->set, pid, interval_ns, wants_switches, error)) {
        perf_sampler_free(sampler);
        return false;
    }
    sampler->thread = g_thread_new("perf rings", drain_thread, sampler);
    *opened = sampler;
    return true;
}

void perf_sampler_stop(struct perf_sampler *sampler)
{
    for (size_t i = 0; i < sampler->set.rings.count; i++)
        ioctl(sampler->set.rings.items[i].fd, PERF_EVENT_IOC_DISABLE, 0);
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
    ring_set_deinit(&sampler->set);
    close(sampler->ready_fd);
    close(sampler->stop_fd);
    g_mutex_clear(&sampler->lock);
    batch_deinit(&sampler->filling);
    batch_deinit(&sampler->taken);
    g_free(sampler);
}

struct sampling_abilities perf_sampler_abilities(const struct perf_sampler *sampler)
{
    return sampler->set.abilities;
}

int64_t perf_sampler_cpu_ns(const struct perf_sampler *sampler)
{
    int64_t total_ns = 0;
    for (size_t i = 0; i < sampler->set.rings.count; i++) {
        int64_t count;
        const struct perf_ring *ring = &sampler->set.rings.items[i];
        if (ring->kind == RING_CPU && read(ring->fd, &count, sizeof count) == sizeof count)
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
    empty.records.count = empty.data.count = 0;
    memset(empty.lost_counts, 0, sizeof empty.lost_counts);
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
        handler(state, record, queued->cpu, queued->kind);
    }
    for (enum ring_kind kind = 0; kind < G_N_ELEMENTS(batch->lost_counts); kind++) {
        struct perf_record lost = {.type = PERF_RECORD_LOST, .time_ns = batch->until_ns};
        lost.lost_count = batch->lost_counts[kind];
        if (lost.lost_count > 0)
            handler(state, &lost, 0, kind);
    }
    return batch->until_ns;
}
