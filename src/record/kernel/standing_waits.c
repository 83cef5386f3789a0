#include "record/kernel/standing_waits.h"

#include "record/clock.h"

#include <unistd.h>

struct standing_wait {
    struct place place; // with a reference to the process
    int64_t copied_ns;
    bool is_confirmed;
    struct blocked_stack stack;
};

static void wait_deinit(struct standing_wait *wait)
{
    live_process_unref(wait->place.process);
    blocked_stack_deinit(&wait->stack);
}

void standing_waits_deinit(struct standing_waits *waits)
{
    for (size_t i = 0; i < waits->waits.count; i++)
        wait_deinit(&waits->waits.items[i]);
    vector_deinit(&waits->waits);
    kernel_frames_deinit(&waits->kernel);
}

void standing_waits_add(struct standing_waits *waits, struct place place, bool is_runnable)
{
    if (!waits->scheduler->abilities.has_switches || place.process->pid == (uint32_t)getpid())
        return;
    struct live_thread *thread = live_process_thread(place.process, place.tid);
    thread->unknown_since_ns = place.time_ns;
    thread->was_runnable = is_runnable;
    thread->first_switch_ns = INT64_MAX;
    if (is_runnable) // or running, which only its first switch tells
        return;
    struct standing_wait wait = {place};
    live_process_ref(place.process);
    blocked_stack_read(&wait.stack, place.process->pid, place.tid);
    wait.copied_ns = clock_now_ns();
    vector_push(&waits->waits, wait);
}

static void wait_begin(struct standing_waits *waits, struct place place, struct live_thread *thread)
{
    place.time_ns = thread->unknown_since_ns;
    scheduler_note(waits->scheduler, place, thread->was_runnable ? ENTRY_PREEMPT : ENTRY_BLOCK);
    thread->unknown_since_ns = 0;
}

void standing_waits_switch(struct standing_waits *waits, struct place place, enum entry_kind kind)
{
    struct live_thread *thread = live_process_thread(place.process, place.tid);
    if (thread->unknown_since_ns == 0)
        return;
    if (kind == ENTRY_RUN) {
        thread->first_switch_ns = place.time_ns;
        wait_begin(waits, place, thread);
    }
    thread->unknown_since_ns = 0;
}

// False if the stack may be that of another wait.
static bool wait_confirm(struct standing_waits *waits, struct standing_wait *wait)
{
    struct live_thread *thread =
        g_hash_table_lookup(wait->place.process->threads, &wait->place.tid);
    wait->is_confirmed = true;
    if (thread && thread->is_running && thread->unknown_since_ns != 0) {
        wait_begin(waits, wait->place, thread);
        return true;
    }
    return thread && thread->first_switch_ns != INT64_MAX &&
           thread->first_switch_ns > wait->copied_ns;
}

void standing_waits_advance(struct standing_waits *waits, int64_t until_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < waits->waits.count; i++) {
        struct standing_wait *wait = &waits->waits.items[i];
        if (wait->is_confirmed || wait->copied_ns > until_ns || wait_confirm(waits, wait))
            waits->waits.items[kept++] = *wait;
        else
            wait_deinit(wait);
    }
    waits->waits.count = kept;
}

void standing_waits_settle(struct standing_waits *waits, int64_t until_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < waits->waits.count; i++) {
        struct standing_wait *wait = &waits->waits.items[i];
        if (!wait->is_confirmed || wait->place.time_ns > until_ns) {
            waits->waits.items[kept++] = *wait;
            continue;
        }
        struct perf_record sample;
        if (blocked_stack_as_sample(&wait->stack, wait->place, &waits->kernel, &sample)) {
            unwinder_add(waits->scheduler->unwinder,
                         (struct timeline_entry){wait->place, .kind = ENTRY_SWITCH_STACK}, &sample);
        }
        wait_deinit(wait);
    }
    waits->waits.count = kept;
    kernel_frames_rest(&waits->kernel);
}
