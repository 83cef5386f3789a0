#include "analysis/gc/gc_tracker.h"

#include "analysis/cpu/sample_log.h"
#include "analysis/gc/collection_figures.h"
#include "analysis/gc/collection_pairing.h"

enum {
    CLR_GC_THREAD_START = 11,
    CLR_RUNTIME_START = 187,
    PRIVATE_BACKGROUND_START = 11,
    PRIVATE_WAIT_START = 23,
    PRIVATE_WAIT_STOP = 24,
};

struct tracked_process {
    struct gc_process found;
    struct collection_pairing pairing;
    bool has_allocation_samples, has_faulty_ticks;
};

struct tracked_thread {
    bool is_background_collector;
    uint32_t marked_number; // of the last collection in which it marked objects
    bool is_waiting;
    int64_t wait_start_ns;
};

struct tracked_type {
    pairing_step *step;
};

static struct tracked_process *process_of(struct gc_tracker *tracker, const struct event *event)
{
    process_id id = tracker->trace->threads.items[event->thread].process;
    vector_extend_to(&tracker->processes, id + 1);
    struct tracked_process **process = &tracker->processes.items[id];
    if (!*process) {
        *process = arena_new(&tracker->arena, struct tracked_process, 1);
        (*process)->pairing = collection_pairing_begin(id, &(*process)->found);
    }
    return *process;
}

static struct tracked_thread *thread_of(struct gc_tracker *tracker, const struct event *event)
{
    vector_extend_to(&tracker->threads, event->thread + 1);
    return &tracker->threads.items[event->thread];
}

static void on_step(void *state, const struct event *event)
{
    struct gc_tracker *tracker = state;
    struct tracked_process *process = process_of(tracker, event);
    process->found.has_gc_events = true;
    int64_t other_ns = tracker->types.items[event->type->index].step(&process->pairing, event);
    if (other_ns > 0)
        dated_sum_add(&process->found.other_pause_ns, tracker->only_range,
                      event->time_ns - other_ns, (double)other_ns);
}

static void on_allocation(void *state, const struct event *event)
{
    struct tracked_process *process = process_of(state, event);
    struct allocation allocation;
    if (!allocation_read_amount(event, &allocation))
        return;
    process->found.has_gc_events |= allocation.is_tick;
    process->found.has_allocation_events = true;
    process->has_allocation_samples |= !allocation.is_tick;
    process->has_faulty_ticks |= allocation.bytes < 0;
    if (allocation.is_tick && process->has_allocation_samples)
        return;
    if (allocation.is_tick && process->has_faulty_ticks)
        allocation.bytes = tick_bytes_clamp(allocation.bytes, allocation.heap);
    process->pairing.meter.allocated_bytes[allocation.heap] += allocation.bytes;
}

static bool is_named(const struct gc_tracker *tracker, thread_id thread, const char *prefix)
{
    const char *name = tracker->trace->threads.items[thread].name;
    return name && g_str_has_prefix(name, prefix);
}

// The collection that the event's thread is working on, or NULL.
static struct collection *collection_served(struct gc_tracker *tracker,
                                            const struct collection_pairing *pairing,
                                            const struct event *event)
{
    const struct suspension *pause = &pairing->for_collection;
    const struct tracked_thread *thread = thread_of(tracker, event);
    if (pairing->background != NO_ID &&
        (thread->is_background_collector || is_named(tracker, event->thread, ".NET BGC")))
        return paired_collection(pairing, pairing->background);
    struct collection *gc = pause->is_open ? paired_collection(pairing, pause->owner) : NULL;
    if (!gc || collection_has(gc, HAS_STATS))
        return NULL;
    bool is_collector = event->thread == pause->thread || thread->marked_number == gc->number ||
                        is_named(tracker, event->thread, ".NET Server GC");
    return is_collector ? gc : NULL;
}

static void on_cpu_sample(void *state, const struct event *event)
{
    struct gc_tracker *tracker = state;
    struct tracked_process *process = process_of(tracker, event);
    double ms = cpu_sample_ms(tracker->trace, event);
    process->found.has_cpu_samples = true;
    dated_sum_add(&process->found.cpu_ms, tracker->only_range, event->time_ns, ms);
    process->pairing.meter.cpu_ms += ms;
    struct collection *gc = collection_served(tracker, &process->pairing, event);
    if (gc) {
        gc->cpu_ms += ms;
        dated_sum_add(&gc->sampled_ms, tracker->only_range, event->time_ns, ms);
    }
}

// Where threads have no names, this shows which are a server's collectors.
static void on_mark(void *state, const struct event *event)
{
    const struct collection_pairing *pairing = &process_of(state, event)->pairing;
    const struct collection *gc = paired_collection(pairing, pairing->blocking);
    if (gc)
        thread_of(state, event)->marked_number = gc->number;
}

static void on_background_start(void *state, const struct event *event)
{
    thread_of(state, event)->is_background_collector = true;
    process_of(state, event)->found.has_private_events = true;
}

static void on_wait_start(void *state, const struct event *event)
{
    struct tracked_thread *thread = thread_of(state, event);
    process_of(state, event)->found.has_private_events = true;
    thread->is_waiting = true;
    thread->wait_start_ns = event->time_ns;
}

static void on_wait_stop(void *state, const struct event *event)
{
    struct tracked_thread *thread = thread_of(state, event);
    struct gc_process *found = &process_of(state, event)->found;
    struct private_gc_wait_fields fields;
    if (thread->is_waiting && event_decode(event, &fields))
        vector_push(&found->waits, (struct gc_wait){event->thread, (uint32_t)fields.Reason.number,
                                                    thread->wait_start_ns,
                                                    event->time_ns - thread->wait_start_ns});
    thread->is_waiting = false;
}

static void on_runtime_start(void *state, const struct event *event)
{
    process_of(state, event)->found.is_seen_from_birth = true;
}

// Shows that the keyword was on, even if no collection follows.
static void on_sign_of_collector(void *state, const struct event *event)
{
    process_of(state, event)->found.has_gc_events = true;
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    static const struct {
        enum provider provider;
        uint32_t id;
        event_handler *handler;
    } handlers[] = {
        {PROVIDER_UNIVERSAL_EVENTS, UNIVERSAL_CPU, on_cpu_sample},
        {PROVIDER_CLR, CLR_RUNTIME_START, on_runtime_start},
        {PROVIDER_CLR, CLR_GC_THREAD_START, on_sign_of_collector},
        {PROVIDER_CLR_PRIVATE, PRIVATE_BACKGROUND_START, on_background_start},
        {PROVIDER_CLR_PRIVATE, PRIVATE_WAIT_START, on_wait_start},
        {PROVIDER_CLR_PRIVATE, PRIVATE_WAIT_STOP, on_wait_stop},
    };
    struct gc_tracker *tracker = state;
    pairing_step *step = collection_pairing_step(type);
    if (step) {
        vector_extend_to(&tracker->types, type->index + 1);
        tracker->types.items[type->index].step = step;
        return on_step;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (event_is(type->identity, handlers[i].provider, handlers[i].id))
            return handlers[i].handler;
    }
    if (event_has_layout(type->identity, &clr_gc_create_segment_layout))
        return on_sign_of_collector;
    if (event_has_layout(type->identity, &clr_gc_mark_layout))
        return on_mark;
    return event_type_is_allocation(type) ? on_allocation : NULL;
}

void gc_tracker_add_to(struct gc_tracker *tracker, struct scan *scan)
{
    scan_add(scan, (struct event_subscriber){subscribe, tracker}, SCAN_BY_TIME);
}

// Without a loss there is no doubt: numbers also skip when a program enters a no-GC region.
static void doubtful_drop(struct gc_process *found, const struct trace_damage *damage)
{
    if (damage->lost_events + damage->damaged_blocks + damage->damaged_events == 0)
        return;
    for (size_t i = 0; i < found->collections.count; i++) {
        if (found->collections.items[i].is_doubtful)
            found->collections.items[i].parts &= ~HAS_PAUSE_END;
    }
}

void gc_tracker_finish(struct gc_tracker *tracker)
{
    for (size_t i = 0; i < tracker->processes.count; i++) {
        struct tracked_process *process = tracker->processes.items[i];
        if (process) {
            const struct process *known = &tracker->trace->processes.items[i];
            process->found.start_ns = known->runtime_start_ns;
            // A pause can still be recorded while a session stops.
            process->found.end_ns = MAX(process->found.end_ns, known->runtime_end_ns);
            collection_pairing_finish(&process->pairing);
            doubtful_drop(&process->found, &tracker->trace->damage);
            collection_figures_derive(&process->found);
        }
    }
}

const struct gc_process *gc_tracker_process(const struct gc_tracker *tracker, process_id process)
{
    const struct tracked_process *tracked =
        process < tracker->processes.count ? tracker->processes.items[process] : NULL;
    return tracked && tracked->found.has_gc_events ? &tracked->found : NULL;
}

size_t gc_tracker_size_bytes(const struct gc_tracker *tracker)
{
    size_t size_bytes = 0;
    for (size_t i = 0; i < tracker->processes.count; i++) {
        const struct tracked_process *process = tracker->processes.items[i];
        if (process)
            size_bytes += process->found.collections.count * sizeof(struct collection) +
                          dated_sum_size_bytes(&process->found.cpu_ms);
    }
    return size_bytes;
}

static void found_deinit(struct gc_process *found)
{
    for (size_t i = 0; i < found->collections.count; i++)
        dated_sum_deinit(&found->collections.items[i].sampled_ms);
    vector_deinit(&found->collections);
    vector_deinit(&found->pauses);
    vector_deinit(&found->gaps);
    vector_deinit(&found->waits);
    dated_sum_deinit(&found->other_pause_ns);
    dated_sum_deinit(&found->cpu_ms);
}

void gc_tracker_deinit(struct gc_tracker *tracker)
{
    for (size_t i = 0; i < tracker->processes.count; i++) {
        struct tracked_process *process = tracker->processes.items[i];
        if (process)
            found_deinit(&process->found);
    }
    vector_deinit(&tracker->processes);
    vector_deinit(&tracker->threads);
    vector_deinit(&tracker->types);
    arena_deinit(&tracker->arena);
}
