#include "analysis/locks/wait_log.h"

#include "analysis/locks/lock_frames.h"

#include <math.h>

// A thread may still allocate or compile just after it has said that it will wait.
#define SETTLING_NS (50 * (int64_t)NS_PER_MS)

const char *const NO_CONTENTION_EVENTS =
    "This trace has no contention events: no thread waited for a lock, or that was not recorded. "
    "`perfglass run -- COMMAND` records them, as does dotnet-trace with `--clrevents contention`.";

// Indexes are stored plus one, so that 0 is none.
struct waiting_thread {
    size_t lock, handle; // open waits
    size_t inner;        // the last wait on a handle within the one for the lock
    bool has_locked, has_waited;
    int64_t last_event_ns;
};

static struct waiting_thread *thread_of(struct wait_log *log, const struct event *event)
{
    vector_extend_to(&log->threads, event->thread + 1);
    return &log->threads.items[event->thread];
}

static void wait_end(struct wait *wait, enum wait_end end, int64_t time_ns)
{
    wait->end = end;
    wait->duration_ns = end == WAIT_END_UNKNOWN ? 0 : MAX(time_ns - wait->start_ns, 0);
}

// System.Threading.Lock writes no stop when it times out, but the wait handle within it does.
static void lock_abandon(struct wait_log *log, struct waiting_thread *thread)
{
    const struct wait *inner = thread->inner ? &log->handles.items[thread->inner - 1] : NULL;
    bool is_timed = inner && inner->end == WAIT_ENDED;
    wait_end(&log->locks.items[thread->lock - 1], is_timed ? WAIT_TIMED_OUT : WAIT_END_UNKNOWN,
             is_timed ? inner->start_ns + inner->duration_ns : 0);
    thread->lock = thread->inner = 0;
}

static struct wait wait_begun(struct wait_log *log, const struct event *event)
{
    return (struct wait){.start_ns = event->time_ns,
                         .thread = event->thread,
                         .stack = scan_stack(log->scan, event),
                         .end = WAIT_OPEN,
                         .has_start = true};
}

// A wait of which only the end was recorded. Unless that says how long it took, this is known only
// of a thread that had been silent since the trace began.
static struct wait wait_headless(const struct event *event, const struct waiting_thread *thread,
                                 bool is_later, int64_t said_ns)
{
    bool is_first = !is_later && thread->last_event_ns == 0;
    int64_t duration_ns = MAX(MIN(said_ns ?: is_first ? INT64_MAX : 0, event->time_ns), 0);
    return (struct wait){event->time_ns - duration_ns, duration_ns, .thread = event->thread,
                         .stack = NO_ID,
                         .end = said_ns || is_first ? WAIT_ENDED : WAIT_END_UNKNOWN};
}

static void on_lock_start(void *state, const struct event *event)
{
    struct wait_log *log = state;
    struct waiting_thread *thread = thread_of(log, event);
    struct clr_contention_start_fields fields = {0};
    bool has_owner = event_decode(event, &fields) && event->type->version >= 2;
    log->has_owners |= has_owner;
    log->lacks_owners |= event->type->version < 2;
    if (thread->lock)
        lock_abandon(log, thread);
    struct wait wait = wait_begun(log, event);
    wait.lock = has_owner ? fields.LockID.number : 0;
    wait.owner_tid = has_owner ? fields.LockOwnerThreadID.number : 0;
    vector_push(&log->locks, wait);
    thread->lock = log->locks.count;
    thread->has_locked = true;
}

static void on_lock_stop(void *state, const struct event *event)
{
    struct wait_log *log = state;
    struct waiting_thread *thread = thread_of(log, event);
    struct clr_contention_stop_fields fields;
    double said_ns = event_decode(event, &fields) ? field_number(FIELD_F64, fields.DurationNs) : 0;
    int64_t duration_ns = said_ns > 0 && said_ns < 1e18 ? llround(said_ns) : 0;

    // Where events were lost, this may be the end of a later wait than the open one.
    int64_t start_ns = thread->lock ? log->locks.items[thread->lock - 1].start_ns : 0;
    if (thread->lock && duration_ns > 0 &&
        event->time_ns - start_ns > 2 * duration_ns + SETTLING_NS)
        lock_abandon(log, thread);
    if (thread->lock)
        wait_end(&log->locks.items[thread->lock - 1], WAIT_ENDED,
                 duration_ns ? start_ns + duration_ns : event->time_ns);
    else
        vector_push(&log->locks, wait_headless(event, thread, thread->has_locked, duration_ns));
    thread->lock = thread->inner = 0;
    thread->has_locked = true;
}

static void on_handle_start(void *state, const struct event *event)
{
    struct wait_log *log = state;
    struct waiting_thread *thread = thread_of(log, event);
    struct wait wait = wait_begun(log, event);
    if (thread->handle)
        wait_end(&log->handles.items[thread->handle - 1], WAIT_END_UNKNOWN, 0);
    if (thread->lock && thread->inner && log->handles.items[thread->inner - 1].stack != wait.stack)
        lock_abandon(log, thread);
    if (thread->inner)
        log->locks.items[thread->lock - 1].retry_ns = event->time_ns;
    vector_push(&log->handles, wait);
    thread->handle = log->handles.count;
    thread->inner = thread->lock ? thread->handle : 0;
    thread->has_waited = true;
}

static void on_handle_stop(void *state, const struct event *event)
{
    struct wait_log *log = state;
    struct waiting_thread *thread = thread_of(log, event);
    if (thread->handle)
        wait_end(&log->handles.items[thread->handle - 1], WAIT_ENDED, event->time_ns);
    else
        vector_push(&log->handles, wait_headless(event, thread, thread->has_waited, 0));
    thread->handle = 0;
    thread->has_waited = true;
}

static void on_other(void *state, const struct event *event)
{
    thread_of(state, event)->last_event_ns = event->time_ns;
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    const struct wait_log *log = state;
    return event_has_layout(type->identity, &clr_contention_start_layout)  ? on_lock_start
           : event_has_layout(type->identity, &clr_contention_stop_layout) ? on_lock_stop
           : event_has_layout(type->identity, &clr_wait_start_layout)      ? on_handle_start
           : event_has_layout(type->identity, &clr_wait_stop_layout)       ? on_handle_stop
           : type->identity.provider == PROVIDER_CLR && !log->trusts_pairs ? on_other
                                                                           : NULL;
}

void wait_log_add_to(struct wait_log *log, struct scan *scan)
{
    log->scan = scan;
    scan_add(scan, (struct event_subscriber){subscribe, log}, SCAN_BY_THREAD);
}

static void open_wait_close(const struct wait_log *log, struct wait *wait, bool may_have_ended)
{
    bool has_gone_on =
        log->threads.items[wait->thread].last_event_ns > wait->start_ns + SETTLING_NS;
    may_have_ended |= log->trusts_pairs && damage_leaves_gaps(&log->scan->trace->damage);
    wait_end(wait, has_gone_on || may_have_ended ? WAIT_END_UNKNOWN : WAIT_OPEN,
             trace_process_of(log->scan->trace, wait->thread)->runtime_end_ns);
}

static void stacks_name(wait_list *waits, struct stack_namer *namer)
{
    for (size_t i = 0; i < waits->count; i++) {
        struct wait *wait = &waits->items[i];
        if (wait->has_start)
            wait->stack = stack_namer_name(namer, wait->stack, wait->start_ns);
    }
}

void wait_log_finish(struct wait_log *log, struct stack_namer *namer,
                     const struct stack_table *table)
{
    stacks_name(&log->locks, namer);
    stacks_name(&log->handles, namer);
    for (size_t i = 0; i < log->threads.count; i++) {
        struct waiting_thread *thread = &log->threads.items[i];
        if (thread->inner && thread->inner != thread->handle)
            lock_abandon(log, thread);
        if (thread->handle)
            open_wait_close(log, &log->handles.items[thread->handle - 1], false);
        if (thread->lock) {
            struct wait *wait = &log->locks.items[thread->lock - 1];
            open_wait_close(log, wait,
                            !thread->inner && stack_may_time_out_silently(table, wait->stack));
        }
    }
}

void wait_log_deinit(struct wait_log *log)
{
    vector_deinit(&log->locks);
    vector_deinit(&log->handles);
    vector_deinit(&log->threads);
}

bool wait_log_has_locks(const struct wait_log *log)
{
    return log->locks.count > 0 || log->scan->trace->recorded & RECORDED_CONTENTION;
}

const char *wait_list_remark(const wait_list *waits, struct arena *arena)
{
    size_t open = 0, unknown = 0;
    for (size_t i = 0; i < waits->count; i++) {
        open += waits->items[i].end == WAIT_OPEN;
        unknown += waits->items[i].end == WAIT_END_UNKNOWN;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (open > 0)
        g_string_append_printf(text, " Waits that count until the recording ended: %zu.", open);
    if (unknown > 0)
        g_string_append_printf(
            text, " Waits whose time is missing, after a timeout or a lost event: %zu.", unknown);
    return text->len > 0 ? arena_text(arena, text->str + 1) : NULL;
}
