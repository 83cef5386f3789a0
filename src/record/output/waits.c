#include "record/output/waits.h"

// A thread blocks at once after it has set the timeout of a wait.
enum {
    TIMEOUT_LEAD_NS = 200000
};

struct scheduled_thread {
    struct place place; // of its last switch, with a reference to the process
    bool is_off_cpu;
    int64_t ready_ns; // when it could have run again; INT64_MAX while it is blocked
    int64_t timer_set_ns, deadline_ns; // of its last timeout
    byte_buffer stack;
    uint32_t written_segment; // that has its open wait
};

static void thread_free(void *pointer)
{
    struct scheduled_thread *thread = pointer;
    live_process_unref(thread->place.process);
    vector_deinit(&thread->stack);
    g_free(thread);
}

void waits_init(struct waits *waits, struct segment *segment,
                void (*write)(void *state, const struct timeline_entry *entry), void *state)
{
    *waits = (struct waits){
        .segment = segment,
        .write = write,
        .state = state,
        .threads = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, thread_free),
        .ended = segment_known_type(segment, PROVIDER_UNIVERSAL_EVENTS, UNIVERSAL_SWITCH, 1),
        .open = segment_known_type(segment, PROVIDER_PERFGLASS, PERFGLASS_WAITING, 1),
        .wake = segment_known_type(segment, PROVIDER_PERFGLASS, PERFGLASS_WAKE, 0),
        .exit = segment_known_type(segment, PROVIDER_PERFGLASS, PERFGLASS_THREAD_EXIT, 0),
    };
}

void waits_deinit(struct waits *waits)
{
    g_hash_table_unref(waits->threads);
    vector_deinit(&waits->payload);
}

static void event_write(struct waits *waits, struct place place, struct recorded_type *type,
                        struct bytes stack, const void *fields)
{
    waits->payload.count = 0;
    if (fields)
        layout_encode(type->identity.schema->layout, fields, &waits->payload);
    waits->write(waits->state, &(struct timeline_entry){place, type, .stack = stack,
                                                        .payload = buffer_bytes(&waits->payload)});
}

static void wait_write(struct waits *waits, const struct scheduled_thread *thread,
                       struct place place, struct recorded_type *type)
{
    int64_t left_ns = thread->place.time_ns, ready_ns = MIN(thread->ready_ns, place.time_ns);
    if (thread->timer_set_ns > left_ns - TIMEOUT_LEAD_NS)
        ready_ns = CLAMP(thread->deadline_ns, left_ns, ready_ns);
    struct universal_switch_fields fields = {
        .Value.number = place.time_ns - left_ns,
        .ReadyNs.number = place.time_ns - ready_ns,
    };
    event_write(waits, place, type, buffer_bytes(&thread->stack), &fields);
}

static void wake_take(struct waits *waits, const struct timeline_entry *entry)
{
    struct scheduled_thread *woken = g_hash_table_lookup(waits->threads, &entry->woken_tid);
    if (!woken || !woken->is_off_cpu || woken->ready_ns != INT64_MAX)
        return;
    woken->ready_ns = entry->place.time_ns;
    woken->written_segment = 0;
    if (entry->kind == ENTRY_WAKE) {
        event_write(waits, entry->place, waits->wake, entry->stack,
                    &(struct perfglass_wake_fields){.ThreadID.number = entry->woken_tid});
    }
}

static void switch_take(struct waits *waits, struct scheduled_thread *thread,
                        const struct timeline_entry *entry)
{
    if (entry->kind == ENTRY_RUN) {
        if (thread->is_off_cpu)
            wait_write(waits, thread, entry->place, waits->ended);
        thread->stack.count = 0;
        thread->timer_set_ns = 0;
    }
    live_process_ref(entry->place.process);
    live_process_unref(thread->place.process);
    thread->place = entry->place;
    thread->is_off_cpu = entry->kind != ENTRY_RUN;
    thread->ready_ns = entry->kind == ENTRY_BLOCK ? INT64_MAX : entry->place.time_ns;
    thread->written_segment = 0;
}

void waits_take(struct waits *waits, const struct timeline_entry *entry)
{
    struct place place = entry->place;
    if (entry->kind == ENTRY_WAKE || entry->kind == ENTRY_WAKE_BY_INTERRUPT) {
        wake_take(waits, entry);
        return;
    }
    if (entry->kind == ENTRY_THREAD_END) {
        if (g_hash_table_remove(waits->threads, &place.tid))
            event_write(waits, place, waits->exit, (struct bytes){0}, NULL);
        return;
    }
    struct scheduled_thread *thread = g_hash_table_lookup(waits->threads, &place.tid);
    if (!thread) {
        thread = g_new0(struct scheduled_thread, 1);
        thread->place = place;
        live_process_ref(place.process);
        g_hash_table_insert(waits->threads, &thread->place.tid, thread);
    }
    if (entry->kind == ENTRY_TIMEOUT) {
        thread->timer_set_ns = place.time_ns;
        thread->deadline_ns = entry->deadline_ns;
    } else if (entry->kind != ENTRY_SWITCH_STACK) {
        switch_take(waits, thread, entry);
    } else if (place.time_ns >= thread->place.time_ns) { // else it was unwound too late
        thread->stack.count = 0;
        buffer_put(&thread->stack, entry->stack);
    }
}

// Those that were last written in these segments. Gives the oldest segment of those that are left.
static uint32_t open_waits_write(struct waits *waits, int64_t time_ns, uint32_t first_segment,
                                 uint32_t last_segment, uint64_t limit_bytes)
{
    uint32_t oldest_left = UINT32_MAX;
    bool has_room = true;
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, waits->threads);
    for (struct scheduled_thread *thread;
         g_hash_table_iter_next(&threads, NULL, (void **)&thread);) {
        if (!thread->is_off_cpu || thread->written_segment < first_segment ||
            thread->written_segment > last_segment)
            continue;
        if (!has_room) {
            oldest_left = MIN(oldest_left, thread->written_segment);
            continue;
        }
        struct place place = thread->place;
        place.time_ns = MAX(place.time_ns, time_ns);
        wait_write(waits, thread, place, waits->open);
        thread->written_segment = waits->segment->number;
        has_room = segment_size_bytes(waits->segment) < limit_bytes;
    }
    return oldest_left;
}

bool waits_write_open(struct waits *waits, int64_t time_ns, uint64_t limit_bytes)
{
    return open_waits_write(waits, time_ns, 0, 0, limit_bytes) == UINT32_MAX;
}

uint32_t waits_repeat_open(struct waits *waits, int64_t time_ns, uint32_t stale_segment,
                           uint64_t limit_bytes)
{
    return open_waits_write(waits, time_ns, 1, stale_segment, limit_bytes);
}
