#include "analysis/locks/stuck_threads.h"

#include "analysis/cpu/leaf_role.h"
#include "analysis/cpu/runtime_sampler.h"
#include "analysis/locks/deadlocks.h"
#include "analysis/locks/lock_frames.h"

// The longest that one round of the sampler may take.
#define ROUND_NS (50 * (int64_t)NS_PER_MS)

#define STUCK_AFTER_NS (STUCK_AFTER_MS * (int64_t)NS_PER_MS)

struct sampled_thread {
    bool is_seen, has_moved, is_external;
    uint32_t stack;
    struct time_span seen;
    struct stuck_thread told; // by the recorder; with no duration if it has not, or took it back
};

static void process_cover(struct stuck_threads *stuck, thread_id thread)
{
    process_id process = stuck->scan->trace->threads.items[thread].process;
    vector_extend_to(&stuck->is_covered, process + 1);
    stuck->is_covered.items[process] = true;
}

bool stuck_threads_cover(const struct stuck_threads *stuck, process_id process)
{
    return process < stuck->is_covered.count && stuck->is_covered.items[process];
}

// See docs/recording-format.md.
static void on_stuck(void *state, const struct event *event)
{
    struct stuck_threads *stuck = state;
    struct perfglass_stuck_fields fields;
    if (!event_decode(event, &fields))
        return;
    // A ring may have dropped its beginning.
    int64_t still_ns = (int64_t)MIN(fields.StillNs.number, (uint64_t)MAX(event->time_ns, 0));
    if (event->stack.addresses.size == 0 && fields.StillNs.number > 0) {
        process_cover(stuck, event->thread);
        return;
    }
    vector_extend_to(&stuck->threads, event->thread + 1);
    stuck->threads.items[event->thread].told = (struct stuck_thread){
        event->thread, scan_stack(stuck->scan, event), .start_ns = event->time_ns - still_ns,
        .duration_ns = still_ns,
        .is_from_start = fields.IsFromStart.number || still_ns == event->time_ns};
}

static void on_sample(void *state, const struct event *event)
{
    struct stuck_threads *stuck = state;
    vector_extend_to(&stuck->threads, event->thread + 1);
    struct sampled_thread *thread = &stuck->threads.items[event->thread];
    if (!thread->is_seen)
        *thread = (struct sampled_thread){true, .stack = scan_stack(stuck->scan, event),
                                          .seen.from_ns = event->time_ns, .told = thread->told};
    thread->seen.to_ns = event->time_ns;
    if (thread->has_moved)
        return;
    thread->has_moved = thread->stack != scan_stack(stuck->scan, event);
    thread->is_external |= runtime_sample_is_external(event);
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    if (event_has_layout(type->identity, &perfglass_stuck_layout))
        return on_stuck;
    return event_is(type->identity, PROVIDER_CLR_SAMPLER, 0) ? on_sample : NULL;
}

void stuck_threads_add_to(struct stuck_threads *stuck, struct scan *scan)
{
    stuck->scan = scan;
    scan_add(scan, (struct event_subscriber){subscribe, stuck}, SCAN_BY_THREAD);
}

// False if it is sleeping or running.
static bool place_of(const struct stack_table *table, stack_id stack, enum stuck_place *place)
{
    const struct frame_name *leaf = stack_table_leaf(table, stack);
    enum leaf_role role = leaf_role_of(leaf);
    *place = role == ROLE_WORK ? STUCK_IN_RUNTIME : STUCK_IN_WAIT;
    for (stack_id site = stack_wait_site(table, stack); stack != site;
         stack = stack_table_caller(table, stack)) {
        if (frame_is_lock_slow_path(stack_table_leaf(table, stack)))
            *place = STUCK_IN_LOCK;
    }
    return role == ROLE_WORK || role == ROLE_WAIT_IF_EXTERNAL;
}

static int compare_stuck(const void *left, const void *right)
{
    const struct stuck_thread *a = left, *b = right;
    return compare_values(a->place, b->place) ?: compare_values(a->thread, b->thread);
}

// With no duration unless it stayed in one place through the sampler's whole `span`.
static struct stuck_thread sampled_stuck(const struct sampled_thread *thread, thread_id id,
                                         struct time_span span)
{
    int64_t duration_ns = thread->seen.to_ns - thread->seen.from_ns;
    if (thread->has_moved || !thread->is_external || duration_ns < STUCK_AFTER_NS ||
        thread->seen.from_ns > span.from_ns + ROUND_NS ||
        thread->seen.to_ns < span.to_ns - ROUND_NS)
        return (struct stuck_thread){0};
    return (struct stuck_thread){id, thread->stack, .start_ns = thread->seen.from_ns,
                                 .duration_ns = duration_ns, .is_from_start = true};
}

void stuck_threads_finish(struct stuck_threads *stuck, struct stack_namer *namer,
                          const struct stack_table *table)
{
    const struct trace *trace = stuck->scan->trace;
    g_autofree struct time_span *sampled = g_new0(struct time_span, trace->processes.count + 1);
    for (size_t i = 0; i < trace->processes.count; i++)
        sampled[i] = (struct time_span){INT64_MAX, INT64_MIN};
    for (thread_id id = 0; id < stuck->threads.count; id++) {
        const struct sampled_thread *thread = &stuck->threads.items[id];
        struct time_span *span = &sampled[trace->threads.items[id].process];
        if (thread->is_seen)
            *span = (struct time_span){MIN(span->from_ns, thread->seen.from_ns),
                                       MAX(span->to_ns, thread->seen.to_ns)};
    }
    for (thread_id id = 0; id < stuck->threads.count; id++) {
        const struct sampled_thread *thread = &stuck->threads.items[id];
        struct time_span span = sampled[trace->threads.items[id].process];
        if (thread->is_seen && span.to_ns - span.from_ns >= STUCK_AFTER_NS)
            process_cover(stuck, id);
        struct stuck_thread found =
            thread->told.duration_ns > 0 ? thread->told : sampled_stuck(thread, id, span);
        if (found.duration_ns == 0)
            continue;
        found.stack = stack_namer_name(namer, found.stack, found.start_ns + found.duration_ns);
        if (place_of(table, found.stack, &found.place) &&
            (found.place == STUCK_IN_LOCK || stack_has_own_code(table, found.stack)))
            vector_push(&stuck->found, found);
    }
    vector_sort(&stuck->found, compare_stuck);
}

void stuck_threads_deinit(struct stuck_threads *stuck)
{
    vector_deinit(&stuck->found);
    vector_deinit(&stuck->threads);
    vector_deinit(&stuck->is_covered);
}
