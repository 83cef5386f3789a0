#include "record/kernel/perf_sampler.h"

#include "record/clock.h"
#include "record/kernel/event_set.h"
#include "record/kernel/repeats.h"
#include "record/target/proc_files.h"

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
    size_t ring;
};

struct batch_loss {
    uint64_t count;
    int64_t first_ns;
};

struct batch {
    VECTOR(struct queued_record) records;
    byte_buffer data;
    VECTOR(struct batch_loss) losses; // by ring
    size_t own_bytes, probed_bytes;   // apart, so that a flood of probes costs no CPU sample
    int64_t until_ns;
};

struct perf_sampler {
    struct ring_set set;
    struct event_set events;
    struct repeats repeats; // without a table unless we attached to threads
    uint32_t own_pid;
    int64_t shift_ns, since_ns, stopped_ns;
    int64_t earlier_cpu_ns; // that the events counted before we began
    bool has_untold_losses;
    int ready_fd, stop_fd;
    GThread *thread;

    GMutex lock; // guards the rings' tails and `filling`
    struct batch filling;
    struct batch taken;
};

static void batch_lose(struct batch *batch, size_t ring, int64_t time_ns)
{
    vector_extend_to(&batch->losses, ring + 1);
    if (batch->losses.items[ring].count++ == 0)
        batch->losses.items[ring].first_ns = time_ns;
}

// The stacks of waits and probes go first, since their times and totals do not depend on them.
static size_t batch_limit(const struct perf_record *record, const struct perf_ring *ring)
{
    const struct probe *probe = ring->settings.probe;
    if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE)
        return (size_t)2 * BATCH_LIMIT_BYTES;
    if (record->type != PERF_RECORD_SAMPLE)
        return SIZE_MAX;
    if (probe && !probe->is_for_stacks)
        return (size_t)BATCH_LIMIT_BYTES * (probe->stack_bytes == 0 ? 4 : 3) / 2;
    return ring->settings.kind == RING_CPU ? BATCH_LIMIT_BYTES : BATCH_LIMIT_BYTES * 3 / 4;
}

// Our own CPU time is part of the machine's. Our other doings would feed on themselves.
static bool is_own_doing(const struct perf_sampler *sampler, const struct perf_record *record,
                         const struct perf_ring *ring)
{
    return record->pid == sampler->own_pid &&
           (record->type == PERF_RECORD_SWITCH_CPU_WIDE ||
            (record->type == PERF_RECORD_SAMPLE && ring->settings.kind != RING_CPU));
}

static void batch_add(struct perf_sampler *sampler, const struct perf_record *record, size_t index)
{
    struct batch *batch = &sampler->filling;
    const struct perf_ring *ring = &sampler->set.rings.items[index];
    if (is_own_doing(sampler, record, ring))
        return;
    size_t *used_bytes = ring->settings.probe ? &batch->probed_bytes : &batch->own_bytes;
    if (*used_bytes > batch_limit(record, ring)) {
        batch_lose(batch, index, record->time_ns);
        return;
    }
    *used_bytes +=
        sizeof(struct queued_record) + record->text.size + record->chain.size + record->stack.size;
    vector_push(&batch->records, (struct queued_record){*record, batch->data.count, index});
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
            bool is_read = perf_record_read(bytes, ring->attributes.sample_type, &record);
            record.time_ns += sampler->shift_ns;
            if (!is_read)
                batch_lose(&sampler->filling, i, now_ns);
            else if (record.time_ns > now_ns)
                break;
            else
                batch_add(sampler, &record, i);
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
        rings_drain(sampler);
        eventfd_write(sampler->ready_fd, 1);
    }
    return NULL;
}

static bool best_level_open(struct perf_sampler *sampler, const struct sampling_wish *wish,
                            bool *is_denied, GError **error)
{
    for (enum sampling_level level = wish->wants_switches ? LEVEL_TRACEPOINTS : LEVEL_KERNEL;;
         level--) {
        g_autoptr(GError) cause = NULL;
        bool has_rings = ring_set_open(&sampler->set, wish, level, &cause);
        if (has_rings && event_set_open(&sampler->events, &sampler->set, wish->scope, &cause))
            return true;
        *is_denied = !has_rings || sampler->events.is_denied;
        event_set_deinit(&sampler->events);
        ring_set_deinit(&sampler->set);
        if (!*is_denied || level == LEVEL_USER)
            return fail_with(error, "%s", cause->message);
    }
}

bool perf_sampler_open(const struct sampling_wish *wish, struct perf_sampler **opened,
                       bool *is_denied, GError **error)
{
#ifndef __x86_64__
    *is_denied = true;
    return fail_with(error, "stacks can be unwound only on x86-64");
#endif
    struct perf_sampler *sampler = g_new0(struct perf_sampler, 1);
    g_mutex_init(&sampler->lock);
    sampler->stopped_ns = INT64_MAX;
    sampler->own_pid = (uint32_t)getpid();
    sampler->shift_ns = proc_clock_offset_ns(sampler->own_pid);
    sampler->ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    sampler->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (!best_level_open(sampler, wish, is_denied, error)) {
        perf_sampler_free(sampler);
        return false;
    }
    if (wish->scope->kind == SCOPE_PROCESSES)
        repeats_init(&sampler->repeats, sampler->set.rings.count);
    sampler->thread = g_thread_new("perf rings", drain_thread, sampler);
    *opened = sampler;
    return true;
}

int64_t perf_sampler_begin(struct perf_sampler *sampler)
{
    sampler->since_ns = clock_now_ns();
    sampler->earlier_cpu_ns = event_set_cpu_ns(&sampler->events);
    return sampler->since_ns;
}

// The kernel tells of a loss only ahead of the ring's next record, and now none will come.
static void untold_losses_add(struct perf_sampler *sampler)
{
    rings_drain(sampler);
    for (size_t i = 0; i < sampler->set.rings.count; i++) {
        const struct perf_ring *ring = &sampler->set.rings.items[i];
        const struct probe *probe = ring->settings.probe;
        if (ring->is_left_full &&
            (probe ? !probe->is_for_stacks : ring->settings.kind == RING_CPU)) {
            batch_lose(&sampler->filling, i, sampler->stopped_ns);
            sampler->has_untold_losses = true;
        }
    }
}

// With many threads, the events stop one after another for some time.
int64_t perf_sampler_stop(struct perf_sampler *sampler)
{
    if (!sampler->thread)
        return sampler->stopped_ns;
    sampler->stopped_ns = clock_now_ns();
    event_set_disable(&sampler->events);
    eventfd_write(sampler->stop_fd, 1);
    g_thread_join(g_steal_pointer(&sampler->thread));
    untold_losses_add(sampler);
    return sampler->stopped_ns;
}

static void batch_deinit(struct batch *batch)
{
    vector_deinit(&batch->records);
    vector_deinit(&batch->data);
    vector_deinit(&batch->losses);
}

void perf_sampler_free(struct perf_sampler *sampler)
{
    perf_sampler_stop(sampler);
    repeats_deinit(&sampler->repeats);
    event_set_deinit(&sampler->events);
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

bool perf_sampler_has_untold_losses(const struct perf_sampler *sampler)
{
    return sampler->has_untold_losses;
}

unsigned perf_sampler_hidden_count(const struct perf_sampler *sampler)
{
    return sampler->events.hidden_count;
}

int64_t perf_sampler_clock_shift_ns(const struct perf_sampler *sampler)
{
    return sampler->shift_ns;
}

int64_t perf_sampler_cpu_ns(const struct perf_sampler *sampler)
{
    return event_set_cpu_ns(&sampler->events) - sampler->earlier_cpu_ns - sampler->repeats.cpu_ns;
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

static struct batch *batch_take(struct perf_sampler *sampler)
{
    struct batch *batch = &sampler->taken;
    struct batch empty = *batch;
    empty.records.count = empty.data.count = empty.losses.count = 0;
    empty.own_bytes = empty.probed_bytes = 0;
    g_mutex_lock(&sampler->lock);
    *batch = sampler->filling;
    empty.until_ns = batch->until_ns;
    sampler->filling = empty;
    g_mutex_unlock(&sampler->lock);

    // A probe must not pair samples across a gap, and what runs is unknown until the gap ends.
    for (size_t i = 0; i < batch->losses.count; i++) {
        struct batch_loss loss = batch->losses.items[i];
        struct perf_record lost = {.type = PERF_RECORD_LOST, .lost_count = loss.count};
        lost.time_ns = sampler->set.rings.items[i].settings.probe ? loss.first_ns : batch->until_ns;
        if (loss.count > 0)
            vector_push(&batch->records, (struct queued_record){lost, 0, i});
    }
    // This sort is stable, which records of the same instant need.
    g_qsort_with_data(batch->records.items, (int)batch->records.count, sizeof(struct queued_record),
                      compare_times, NULL);
    return batch;
}

static bool is_news(struct perf_sampler *sampler, const struct queued_record *queued)
{
    const struct perf_record *record = &queued->record;
    bool is_attached = sampler->repeats.threads;
    if (is_attached && record->type == PERF_RECORD_FORK && sampler->thread)
        event_set_note_fork(&sampler->events, record);
    bool is_count = record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_READ;
    return record->time_ns >= sampler->since_ns &&
           (record->time_ns <= sampler->stopped_ns || is_count) &&
           !(is_attached && repeats_has(&sampler->repeats, queued->ring,
                                        &sampler->set.rings.items[queued->ring], record));
}

int64_t perf_sampler_take(struct perf_sampler *sampler, bool up_to_now,
                          perf_record_handler *handler, void *state)
{
    eventfd_t signals;
    eventfd_read(sampler->ready_fd, &signals);
    if (up_to_now)
        rings_drain(sampler);
    struct batch *batch = batch_take(sampler);
    for (size_t i = 0; i < batch->records.count; i++) {
        struct queued_record *queued = &batch->records.items[i];
        struct perf_record *record = &queued->record;
        record->text.data = batch->data.items + queued->data_offset;
        record->chain.data = record->text.data + record->text.size;
        record->stack.data = record->chain.data + record->chain.size;
        if (is_news(sampler, queued))
            handler(state, record, &sampler->set.rings.items[queued->ring]);
    }
    return MIN(batch->until_ns, sampler->stopped_ns);
}
