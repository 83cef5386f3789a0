#include "analysis/gc/collection_pairing.h"

#include "analysis/gc/collection_sizes.h"

enum {
    SUSPEND_FOR_COLLECTION = 1,
    SUSPEND_FOR_PREPARATION = 6,
    CLR_GC_RESTARTED = 3,
    CLR_GC_SUSPENDED = 8,
};

struct collection_pairing collection_pairing_begin(process_id process, struct gc_process *found)
{
    return (struct collection_pairing){
        .process = process,
        .found = found,
        .for_collection.owner = NO_ID,
        .for_preparation.owner = NO_ID,
        .blocking = NO_ID,
        .background = NO_ID,
        .last_background = NO_ID,
        .stopped = NO_ID,
        .reporting = NO_ID,
        .last_ended = NO_ID,
    };
}

// Gives up on a collection whose end should have come by now.
static void abandon(struct collection_pairing *pairing, uint32_t *running)
{
    const struct collection *gc = paired_collection(pairing, *running);
    pairing->has_gap |= gc && !collection_has(gc, HAS_STATS);
    if (pairing->stopped == *running)
        pairing->stopped = NO_ID;
    *running = NO_ID;
}

static struct suspension *suspension_of(struct collection_pairing *pairing, thread_id thread)
{
    if (pairing->for_collection.is_open && pairing->for_collection.thread == thread)
        return &pairing->for_collection;
    if (pairing->for_preparation.is_open && pairing->for_preparation.thread == thread)
        return &pairing->for_preparation;
    return NULL;
}

static int64_t on_suspend(struct collection_pairing *pairing, const struct event *event)
{
    struct clr_suspend_fields fields;
    if (!event_decode(event, &fields))
        return 0;
    struct suspension *unfinished = suspension_of(pairing, event->thread);
    if (unfinished)
        unfinished->is_open = false;
    struct suspension begun = {true,  event->thread,  (uint32_t)fields.Count.number,
                               NO_ID, event->time_ns, INT64_MIN};
    if (fields.Reason.number == SUSPEND_FOR_COLLECTION) {
        abandon(pairing, &pairing->blocking);
        pairing->for_collection = begun;
    } else if (fields.Reason.number == SUSPEND_FOR_PREPARATION) {
        struct collection *gc = paired_collection(pairing, pairing->background);
        if (gc && gc->number >= begun.last_number) {
            begun.owner = pairing->background;
            gc->sweep_ns = MIN(gc->sweep_ns, event->time_ns);
        }
        pairing->for_preparation = begun;
    }
    return 0;
}

static int64_t on_suspended(struct collection_pairing *pairing, const struct event *event)
{
    struct suspension *suspension = suspension_of(pairing, event->thread);
    if (suspension && suspension->suspended_ns == INT64_MIN)
        suspension->suspended_ns = event->time_ns;
    return 0;
}

static int64_t suspension_delay_ns(const struct suspension *suspension, int64_t at_most_until_ns)
{
    bool is_known = suspension->suspended_ns != INT64_MIN;
    return (is_known ? suspension->suspended_ns : at_most_until_ns) - suspension->start_ns;
}

static void pause_add(struct collection_pairing *pairing, struct collection *gc, int64_t start_ns,
                      int64_t end_ns)
{
    gc->pause_ns += end_ns - start_ns;
    struct gc_process *found = pairing->found;
    vector_push(&found->pauses,
                (struct gc_pause){start_ns, end_ns, (uint32_t)(gc - found->collections.items)});
    found->end_ns = MAX(found->end_ns, end_ns);
}

static void pause_end(struct collection_pairing *pairing, struct collection *gc, int64_t time_ns)
{
    pause_add(pairing, gc, gc->pause_start_ns, time_ns);
    gc->parts |= HAS_PAUSE_END;
}

// One suspension can be asked for while another holds. The time that they share is the first's to
// end, so that pauses add up to no more than the clock shows.
static void overlap_remove(struct collection_pairing *pairing, const struct suspension *ended,
                           int64_t time_ns)
{
    bool was_for_collection = ended == &pairing->for_collection;
    struct suspension *other =
        was_for_collection ? &pairing->for_preparation : &pairing->for_collection;
    if (!other->is_open)
        return;
    int64_t shared_ns = MAX(time_ns - MAX(ended->start_ns, other->start_ns), 0);
    other->start_ns += shared_ns;
    if (other->suspended_ns != INT64_MIN)
        other->suspended_ns = MAX(other->suspended_ns, other->start_ns);
    struct collection *gc = was_for_collection ? NULL : paired_collection(pairing, other->owner);
    if (gc) {
        gc->pause_start_ns = MAX(gc->pause_start_ns, other->start_ns);
        gc->suspend_ns = MAX(gc->suspend_ns - shared_ns, 0);
    }
}

static int64_t on_restarted(struct collection_pairing *pairing, const struct event *event)
{
    struct suspension *suspension = suspension_of(pairing, event->thread);
    pairing->restarted_ns = event->time_ns;
    if (!suspension)
        return 0;
    suspension->is_open = false;
    overlap_remove(pairing, suspension, event->time_ns);
    struct collection *gc = paired_collection(pairing, suspension->owner);
    if (!gc)
        return event->time_ns - suspension->start_ns;
    if (suspension == &pairing->for_collection) {
        pause_end(pairing, gc, event->time_ns);
        abandon(pairing, &pairing->blocking);
    } else {
        gc->final_pause_ns = event->time_ns - suspension->start_ns;
        pause_add(pairing, gc, suspension->start_ns, event->time_ns);
        gc->suspend_ns += suspension_delay_ns(suspension, suspension->start_ns);
        gc->is_doubtful |= suspension->suspended_ns == INT64_MIN;
        gc->parts |= HAS_FINAL_PAUSE;
    }
    return 0;
}

// Two collections share a suspension when a young one goes ahead of a background one, and when a
// full one follows at once on one that freed too little.
static bool shares_suspension(const struct collection *first, const struct collection *second)
{
    return second->number == first->number + 1 && second->kind == COLLECTION_BLOCKING &&
           (first->kind == COLLECTION_BACKGROUND ? second->generation < GENERATION_2
                                                 : second->reason == REASON_PROVISIONAL_FULL);
}

// Gives the time between two collections of one suspension that is in the pause of neither.
static int64_t pause_begin(struct collection_pairing *pairing, struct collection *gc,
                           uint32_t last_number)
{
    struct suspension *suspension = &pairing->for_collection;
    if (!suspension->is_open)
        return 0;
    struct collection *first = paired_collection(pairing, suspension->owner);
    bool skips = last_number > 0 && gc->number > last_number + 1;
    if (first ? !shares_suspension(first, gc) : skips && suspension->last_number <= last_number) {
        suspension->is_open = false; // its end was lost, with the start of this one's own
        return 0;
    }
    suspension->owner = (uint32_t)pairing->found->collections.count;
    gc->parts |= HAS_PAUSE_START;
    if (!first) {
        gc->is_doubtful = suspension->suspended_ns == INT64_MIN ||
                          (last_number == 0 && gc->number != suspension->last_number + 1);
        gc->pause_start_ns = suspension->start_ns;
        gc->suspend_ns = suspension_delay_ns(suspension, gc->start_ns);
        return 0;
    }
    bool is_background = first->kind == COLLECTION_BACKGROUND;
    int64_t end_ns = is_background ? first->pause_start_ns + first->suspend_ns : gc->start_ns;
    pause_end(pairing, first, end_ns);
    return gc->start_ns - end_ns;
}

static void gap_note(struct collection_pairing *pairing)
{
    struct gc_process *found = pairing->found;
    found->collections.items[found->collections.count - 1].is_doubtful = true;
    if (pairing->last_ended != NO_ID)
        found->collections.items[pairing->last_ended].is_doubtful = true;
    pairing->has_gap = true;
}

static int64_t on_start(struct collection_pairing *pairing, const struct event *event)
{
    struct clr_gc_start_fields fields;
    if (!event_decode(event, &fields) || fields.Depth.number > GENERATION_2 ||
        fields.Type.number >= COLLECTION_KINDS)
        return 0;
    struct gc_process *found = pairing->found;
    uint32_t index = (uint32_t)found->collections.count, number = (uint32_t)fields.Count.number;
    uint32_t last_number = index > 0 ? found->collections.items[index - 1].number : 0;
    if (index > 0 && number == last_number)
        return 0;
    if (index > 0 && number != last_number + 1) {
        int64_t since_ns = found->collections.items[index - 1].start_ns;
        // The gap ends where this collection's pause begins.
        const struct suspension *pause = &pairing->for_collection;
        bool is_own = pause->is_open && pause->last_number + 1 == number;
        if (number > last_number)
            vector_push(&found->gaps,
                        (struct gc_gap){since_ns, is_own ? pause->start_ns : event->time_ns,
                                        number - last_number - 1});
        gap_note(pairing);
    }
    struct collection gc = {
        .process = pairing->process,
        .number = number,
        .generation = (uint32_t)fields.Depth.number,
        .reason = (uint32_t)fields.Reason.number,
        .kind = fields.Type.number,
        .previous = NO_ID,
        .preceding = pairing->last_ended,
        .pause_start_ns = event->time_ns,
        .start_ns = event->time_ns,
        .sweep_ns = INT64_MAX,
        .at_start = pairing->meter,
    };
    abandon(pairing, &pairing->blocking);
    const struct collection *background = paired_collection(pairing, pairing->background);
    if (background && gc.kind != COLLECTION_FOREGROUND && !shares_suspension(background, &gc))
        abandon(pairing, &pairing->background);
    gc.background = pairing->background;

    int64_t unowned_ns = pause_begin(pairing, &gc, last_number);
    vector_extend_to(&found->collections, index + 1);
    found->collections.items[index] = gc;
    if (gc.kind == COLLECTION_BACKGROUND)
        pairing->background = pairing->last_background = index;
    else
        pairing->blocking = index;
    return unowned_ns;
}

// A runtime that cannot get a background thread runs the collection that it announced as a blocking
// one. Its history then says so, and the thread that suspended the runtime logs its end.
static void fall_back_to_blocking(struct collection_pairing *pairing)
{
    struct collection *gc = paired_collection(pairing, pairing->background);
    if (!gc || !pairing->for_collection.is_open ||
        pairing->for_collection.owner != pairing->background)
        return;
    gc->kind = COLLECTION_BLOCKING;
    pairing->blocking = pairing->background;
    pairing->background = pairing->last_background = NO_ID;
}

static int64_t on_stop(struct collection_pairing *pairing, const struct event *event)
{
    struct clr_gc_stop_fields fields;
    if (!event_decode(event, &fields))
        return 0;
    const struct collection *background = paired_collection(pairing, pairing->background);
    if (background && background->number == fields.Count.number &&
        event->thread == pairing->for_collection.thread)
        fall_back_to_blocking(pairing);
    const uint32_t running[] = {pairing->blocking, pairing->background};
    for (size_t i = 0; i < G_N_ELEMENTS(running); i++) {
        struct collection *gc = paired_collection(pairing, running[i]);
        if (gc && gc->number == fields.Count.number) {
            gc->stop_ns = event->time_ns;
            gc->parts |= HAS_STOP;
            pairing->stopped = running[i];
            return 0;
        }
    }
    const struct collection *owner = paired_collection(pairing, pairing->for_collection.owner);
    if (pairing->for_collection.is_open && owner && owner->number < fields.Count.number)
        pairing->for_collection.is_open = false; // its end was lost
    pairing->stopped = NO_ID;
    pairing->has_gap = true;
    return 0;
}

static int64_t on_stats(struct collection_pairing *pairing, const struct event *event)
{
    struct clr_gc_heap_stats_fields fields;
    struct collection *gc = paired_collection(pairing, pairing->stopped);
    if (!gc || collection_has(gc, HAS_STATS) || !event_decode(event, &fields)) {
        pairing->has_gap = true;
        return 0;
    }
    collection_add_stats(gc, &fields);
    gc->stats_ns = event->time_ns;
    gc->at_end = pairing->meter;
    gc->previous = pairing->last_ended;
    gc->follows_gap = pairing->has_gap;
    pairing->has_gap = false;
    pairing->last_ended = pairing->stopped;
    if (pairing->background == pairing->stopped)
        pairing->background = NO_ID;
    pairing->stopped = NO_ID;
    return 0;
}

static int64_t on_global_history(struct collection_pairing *pairing, const struct event *event)
{
    struct clr_gc_global_history_fields fields;
    pairing->reporting = NO_ID;
    if (!event_decode(event, &fields))
        return 0;
    if (fields.CondemnedGeneration.number == GENERATION_2 &&
        !global_history_is_of_background(&fields))
        fall_back_to_blocking(pairing);
    uint32_t index =
        global_history_is_of_background(&fields) ? pairing->last_background : pairing->blocking;
    struct collection *gc = paired_collection(pairing, index);
    if (gc && !collection_has(gc, HAS_SETTINGS) &&
        gc->generation == fields.CondemnedGeneration.number) {
        collection_add_global_history(gc, &fields);
        pairing->reporting = index;
        pairing->reporter = event->thread;
    }
    return 0;
}

static int64_t on_heap_history(struct collection_pairing *pairing, const struct event *event)
{
    struct collection *gc = paired_collection(pairing, pairing->reporting);
    if (gc && event->thread == pairing->reporter)
        collection_add_heap_history(gc, event);
    return 0;
}

static void unfinished_note(struct collection_pairing *pairing, const struct suspension *suspension)
{
    if (!suspension->is_open)
        return;
    const struct collection *gc = suspension == &pairing->for_collection
                                      ? paired_collection(pairing, suspension->owner)
                                      : NULL;
    // Suspensions hold one at a time, so a restart after this one took hold shows that it is over.
    int64_t held_ns = gc ? gc->start_ns : suspension->suspended_ns;
    bool has_stopped_all = held_ns != INT64_MIN;
    if (has_stopped_all && pairing->restarted_ns > held_ns)
        return;
    int64_t start_ns = gc ? gc->pause_start_ns : MAX(suspension->start_ns, pairing->restarted_ns);
    struct unfinished_pause *pause = &pairing->found->unfinished;
    pause->has_stopped_all |= has_stopped_all;
    if (pairing->found->end_ns - start_ns > pause->duration_ns) {
        pause->start_ns = start_ns;
        pause->duration_ns = pairing->found->end_ns - start_ns;
    }
}

void collection_pairing_finish(struct collection_pairing *pairing)
{
    unfinished_note(pairing, &pairing->for_collection);
    unfinished_note(pairing, &pairing->for_preparation);
}

void collection_pairing_forget(struct collection_pairing *pairing)
{
    struct gc_process *found = pairing->found;
    uint32_t *held[] = {
        &pairing->for_collection.owner,
        &pairing->for_preparation.owner,
        &pairing->blocking,
        &pairing->background,
        &pairing->last_background,
        &pairing->stopped,
        &pairing->reporting,
        &pairing->last_ended,
    };
    uint32_t kept = 0;
    for (uint32_t index = 0; index < found->collections.count; index++) {
        bool is_needed = index == found->collections.count - 1;
        for (size_t i = 0; i < G_N_ELEMENTS(held); i++) {
            is_needed |= *held[i] == index;
            *held[i] = *held[i] == index ? kept : *held[i];
        }
        struct collection *gc = &found->collections.items[index];
        gc->previous = gc->preceding = gc->background = NO_ID;
        if (is_needed)
            found->collections.items[kept++] = *gc;
    }
    found->collections.count = kept;
    found->pauses.count = found->gaps.count = 0;
}

pairing_step *collection_pairing_step(const struct event_type *type)
{
    static const struct {
        const struct event_layout *layout;
        pairing_step *step;
    } steps[] = {
        {&clr_suspend_layout, on_suspend},
        {&clr_gc_start_layout, on_start},
        {&clr_gc_stop_layout, on_stop},
        {&clr_gc_heap_stats_layout, on_stats},
        {&clr_gc_global_history_layout, on_global_history},
        {&clr_gc_heap_history_layout, on_heap_history},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (event_has_layout(type->identity, steps[i].layout))
            return steps[i].step;
    }
    if (event_is(type->identity, PROVIDER_CLR, CLR_GC_SUSPENDED))
        return on_suspended;
    return event_is(type->identity, PROVIDER_CLR, CLR_GC_RESTARTED) ? on_restarted : NULL;
}
