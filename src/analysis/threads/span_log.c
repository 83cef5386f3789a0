#include "analysis/threads/span_log.h"

#include <math.h>

// A wait that goes on for longer after a pause was for something else.
#define RESUMING_NS (10 * (int64_t)NS_PER_MS)

struct sample_point {
    int64_t time_ns;
    uint32_t stack;
};

struct off_cpu {
    int64_t start_ns, ready_ns;
    uint32_t stack;
};

// When a thread left the CPU shows only once it is back, so its samples wait until then.
struct spanned_thread {
    bool is_running, is_waiting, has_exited;
    int64_t known_until_ns;
    VECTOR(struct sample_point) samples;
    struct off_cpu open_wait;
    struct sample_point runtime_sample; // its latest
};

static struct spanned_thread *thread_of(struct span_log *log, const struct event *event)
{
    vector_extend_to(&log->threads, event->thread + 1);
    return &log->threads.items[event->thread];
}

static void span_add(struct span_log *log, thread_id id, struct span span)
{
    struct spanned_thread *thread = &log->threads.items[id];
    span.thread = id;
    span.start_ns = MAX(span.start_ns, thread->known_until_ns);
    if (span.start_ns < span.end_ns) {
        vector_push(&log->spans, span);
        thread->known_until_ns = span.end_ns;
    }
}

// As in PerfView, the time between two samples goes to the earlier one.
static void run_end(struct span_log *log, thread_id id, int64_t end_ns)
{
    struct spanned_thread *thread = &log->threads.items[id];
    struct span span = {thread->known_until_ns, .stack = NO_ID, .wake = NO_ID, .kind = SPAN_CPU};
    for (size_t i = 0; i < thread->samples.count && thread->samples.items[i].time_ns < end_ns;
         i++) {
        span.end_ns = thread->samples.items[i].time_ns;
        if (thread->is_running)
            span_add(log, id, span);
        thread->is_running = true;
        span.start_ns = span.end_ns;
        span.stack = thread->samples.items[i].stack;
    }
    span.end_ns = end_ns;
    if (thread->is_running)
        span_add(log, id, span);
    thread->samples.count = 0;
    thread->is_running = thread->is_waiting = false;
}

static void wait_add(struct span_log *log, thread_id id, struct off_cpu wait, int64_t end_ns)
{
    struct sample_point seen = log->threads.items[id].runtime_sample;
    if (wait.stack == NO_ID && seen.time_ns > wait.start_ns)
        wait.stack = seen.stack;
    uint32_t wake = id_map_get(&log->wake_by_tid, log->scan->trace->threads.items[id].tid);
    if (wake != NO_ID && log->wakes.items[wake].time_ns < wait.start_ns)
        wake = NO_ID;
    int64_t ready_ns = MIN(wait.ready_ns, end_ns);
    run_end(log, id, wait.start_ns);
    span_add(log, id, (struct span){wait.start_ns, ready_ns, id, wait.stack, wake, SPAN_BLOCKED});
    span_add(log, id, (struct span){ready_ns, end_ns, id, wait.stack, wake, SPAN_READY});
}

static bool wait_read(struct span_log *log, const struct event *event, struct off_cpu *wait)
{
    struct universal_switch_fields fields;
    if (!event_decode(event, &fields))
        return false;
    double length_ns = MIN((double)fields.Value.number * log->scan->trace->ns_per_tick, 1e18);
    int64_t ready_ns = (int64_t)MIN(fields.ReadyNs.number, (uint64_t)length_ns);
    *wait = (struct off_cpu){event->time_ns - llround(length_ns),
                             ready_ns > 0 ? event->time_ns - ready_ns : INT64_MAX,
                             scan_stack(log->scan, event)};
    log->has_switches = true;
    log->has_wait_stacks |= wait->stack != NO_ID;
    return true;
}

static void on_switch_in(void *state, const struct event *event)
{
    struct spanned_thread *thread = thread_of(state, event);
    struct off_cpu wait;
    if (!wait_read(state, event, &wait))
        return;
    wait_add(state, event->thread, wait, event->time_ns);
    thread->is_running = true;
    thread->has_exited = false; // its id has been used again
    thread->known_until_ns = MAX(thread->known_until_ns, event->time_ns);
}

static void on_waiting(void *state, const struct event *event)
{
    struct spanned_thread *thread = thread_of(state, event);
    thread->is_waiting |= wait_read(state, event, &thread->open_wait);
}

static void on_thread_exit(void *state, const struct event *event)
{
    struct spanned_thread *thread = thread_of(state, event);
    if (thread->is_waiting)
        wait_add(state, event->thread, thread->open_wait, event->time_ns);
    run_end(state, event->thread, event->time_ns);
    thread->has_exited = true;
}

static void on_wake(void *state, const struct event *event)
{
    struct span_log *log = state;
    struct perfglass_wake_fields fields;
    if (!event_decode(event, &fields))
        return;
    *id_map_place(&log->wake_by_tid, fields.ThreadID.number) = (uint32_t)log->wakes.count;
    vector_push(&log->wakes,
                (struct wake){event->time_ns, event->thread, scan_stack(log->scan, event)});
}

static void on_cpu_sample(void *state, const struct event *event)
{
    struct span_log *log = state;
    struct spanned_thread *thread = thread_of(log, event);
    // Our recorder accounts for a thread's last moments with samples after its exit.
    if (!thread->has_exited)
        vector_push(&thread->samples,
                    (struct sample_point){event->time_ns, scan_stack(log->scan, event)});
}

static void on_runtime_sample(void *state, const struct event *event)
{
    struct span_log *log = state;
    if (log->has_switches)
        thread_of(log, event)->runtime_sample =
            (struct sample_point){event->time_ns, scan_stack(log->scan, event)};
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    static const struct {
        enum provider provider;
        uint32_t id;
        event_handler *handler;
    } handlers[] = {
        {PROVIDER_UNIVERSAL_EVENTS, UNIVERSAL_SWITCH, on_switch_in},
        {PROVIDER_UNIVERSAL_EVENTS, UNIVERSAL_CPU, on_cpu_sample},
        {PROVIDER_PERFGLASS, PERFGLASS_WAITING, on_waiting},
        {PROVIDER_PERFGLASS, PERFGLASS_WAKE, on_wake},
        {PROVIDER_PERFGLASS, PERFGLASS_THREAD_EXIT, on_thread_exit},
        {PROVIDER_CLR_SAMPLER, 0, on_runtime_sample},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (event_is(type->identity, handlers[i].provider, handlers[i].id))
            return handlers[i].handler;
    }
    return NULL;
}

void span_log_add_to(struct span_log *log, struct scan *scan)
{
    log->scan = scan;
    scan_add(scan, (struct event_subscriber){subscribe, log}, SCAN_BY_THREAD);
}

void span_log_deinit(struct span_log *log)
{
    for (size_t i = 0; i < log->threads.count; i++)
        vector_deinit(&log->threads.items[i].samples);
    vector_deinit(&log->threads);
    vector_deinit(&log->spans);
    vector_deinit(&log->wakes);
    id_map_deinit(&log->wake_by_tid);
}

static void threads_end(struct span_log *log, int64_t interval_ns)
{
    for (thread_id id = 0; id < log->threads.count; id++) {
        const struct spanned_thread *thread = &log->threads.items[id];
        int64_t end_ns = trace_process_of(log->scan->trace, id)->end_ns;
        size_t count = thread->samples.count;
        if (thread->is_waiting)
            wait_add(log, id, thread->open_wait, end_ns);
        else if (count > 0)
            run_end(log, id, MIN(thread->samples.items[count - 1].time_ns + interval_ns, end_ns));
    }
}

// Splits off the start of each span that is something other than it seems.
static void spans_refine(struct span_log *log, const struct pause_log *pauses, int64_t interval_ns)
{
    const struct trace *trace = log->scan->trace;
    bool has_gaps = damage_leaves_gaps(&trace->damage);
    __typeof__(log->spans) refined = {0};
    vector_reserve(&refined, log->spans.count);
    for (size_t i = 0; i < log->spans.count; i++) {
        struct span span = log->spans.items[i], start = span;
        const struct pause *pause =
            span.kind == SPAN_BLOCKED
                ? pause_log_at(pauses, trace->threads.items[span.thread].process, span.start_ns)
                : NULL;
        if (pause && span.end_ns < pause->end_ns + RESUMING_NS) {
            start.kind = SPAN_GC_PAUSE;
            start.wake = NO_ID;
            span.start_ns = start.end_ns = MIN(span.end_ns, pause->end_ns);
            vector_push(&refined, start);
        } else if (span.kind == SPAN_CPU && has_gaps &&
                   span.end_ns - span.start_ns > 5 * interval_ns) {
            start.end_ns = span.start_ns + interval_ns;
            span = (struct span){start.end_ns, span.end_ns, span.thread, NO_ID, NO_ID, SPAN_LOST};
            vector_push(&refined, start);
        }
        if (span.start_ns < span.end_ns)
            vector_push(&refined, span);
    }
    vector_deinit(&log->spans);
    log->spans = refined;
}

void span_log_finish(struct span_log *log, const struct pause_log *pauses,
                     const struct sample_log *samples)
{
    if (log->has_switches) {
        int64_t interval_ns = log->scan->trace->sampling.interval_ns ?: NS_PER_MS;
        threads_end(log, interval_ns);
        spans_refine(log, pauses, interval_ns);
        return;
    }
    for (size_t i = 0; i < samples->runtime->samples.count; i++) {
        const struct sample *sample = &samples->runtime->samples.items[i];
        vector_push(&log->spans,
                    (struct span){sample->time_ns,
                                  sample->time_ns + llround(sample->metric * NS_PER_MS),
                                  sample->thread, sample->stack, NO_ID, SPAN_SAMPLED});
    }
}
