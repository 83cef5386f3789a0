#include "record/kernel/repeats.h"

#include "record/clock.h"

// A record and its repeat come together, so a quiet thread may be forgotten, exited or not.
#define QUIET_NS NS_PER_SECOND

struct heard_thread {
    uint32_t tid;
    bool has_exited;
    int64_t heard_ns;
    int64_t repeated_ns;  // of CPU time, by its samples
    uint64_t event_ids[]; // by ring; the kernel's start at 1
};

void repeats_init(struct repeats *repeats, size_t ring_count)
{
    *repeats =
        (struct repeats){g_hash_table_new_full(g_int_hash, g_int_equal, NULL, g_free), ring_count};
}

void repeats_deinit(struct repeats *repeats)
{
    g_clear_pointer(&repeats->threads, g_hash_table_unref);
}

static gboolean is_quiet(void *tid G_GNUC_UNUSED, void *thread, void *now_ns)
{
    return ((struct heard_thread *)thread)->heard_ns < *(int64_t *)now_ns - QUIET_NS;
}

// Samples tell it roughly, and a count at the exit exactly.
static void cpu_time_note(struct repeats *repeats, struct heard_thread *thread,
                          const struct perf_ring *ring, const struct perf_record *record)
{
    if (record->type == PERF_RECORD_SAMPLE && ring->settings.kind == RING_CPU) {
        thread->repeated_ns += ring->settings.interval_ns;
        repeats->cpu_ns += ring->settings.interval_ns;
    } else if (record->type == PERF_RECORD_READ) {
        repeats->cpu_ns += (int64_t)record->task_count - thread->repeated_ns;
        thread->repeated_ns = 0;
    }
}

bool repeats_has(struct repeats *repeats, size_t ring_index, const struct perf_ring *ring,
                 const struct perf_record *record)
{
    if (record->type == PERF_RECORD_LOST) // it is about the ring
        return false;
    if (record->time_ns > repeats->swept_ns + QUIET_NS) {
        repeats->swept_ns = record->time_ns;
        g_hash_table_foreach_remove(repeats->threads, is_quiet, &repeats->swept_ns);
    }
    uint32_t tid = record->type == PERF_RECORD_FORK ? record->parent.tid : record->tid;
    struct heard_thread *thread = g_hash_table_lookup(repeats->threads, &tid);
    // A thread that calls exec takes over the tid of the first, which the kernel has ended.
    if (!thread || (thread->has_exited && record->type == PERF_RECORD_COMM)) {
        thread = g_malloc0(sizeof *thread + repeats->ring_count * sizeof *thread->event_ids);
        thread->tid = tid;
        g_hash_table_replace(repeats->threads, &thread->tid, thread);
    }
    thread->heard_ns = record->time_ns;
    thread->event_ids[ring_index] = thread->event_ids[ring_index] ?: record->event_id;
    if (thread->event_ids[ring_index] != record->event_id) {
        cpu_time_note(repeats, thread, ring, record);
        return true;
    }
    thread->has_exited |= record->type == PERF_RECORD_EXIT;
    if (record->type == PERF_RECORD_FORK)
        g_hash_table_remove(repeats->threads, &record->tid);
    return false;
}
