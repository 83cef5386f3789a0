// `gc-pause`, `gc-suspend`, `gc-final-pause` and `gen2`, by the pairing that `perfglass gc` uses.
#include "analysis/gc/collection_pairing.h"
#include "record/runtime/keywords.h"
#include "record/trigger/trigger.h"

enum gc_figure {
    FIGURE_PAUSE,
    FIGURE_SUSPEND,
    FIGURE_FINAL_PAUSE,
    FIGURE_GEN2,
};

struct gc_state {
    uint32_t count; // of the spans that have ended
    int64_t longest_ns;
};

struct gc_memo {
    struct gc_process found;
    struct collection_pairing pairing;
};

static bool gc_parse(struct trigger *trigger, const char *text, GError **error)
{
    trigger_need(trigger, (struct ipc_provider){RUNTIME, KEYWORD_GC, INFORMATIONAL});
    if (trigger->kind->variant == FIGURE_GEN2)
        return *text == '\0' || fail_usage(error, "nothing follows gen2");
    return threshold_parse(&trigger->threshold, text, FORM_DURATION, error);
}

static void gc_memo_deinit(void *pointer)
{
    struct gc_process *found = &((struct gc_memo *)pointer)->found;
    vector_deinit(&found->collections);
    vector_deinit(&found->pauses);
    vector_deinit(&found->gaps);
}

static enum interest gc_subscribe(struct trigger *trigger G_GNUC_UNUSED,
                                  const struct live_type *type)
{
    // A server has a history for each heap, which tells only sizes.
    bool is_wanted = collection_pairing_step(&type->type) &&
                     !event_has_layout(type->type.identity, &clr_gc_heap_history_layout);
    return is_wanted ? INTEREST_IN_ORDER : INTEREST_NONE;
}

// Takes a span that has ended. Gives whether it is too long, and since when.
static bool is_too_long(struct trigger *trigger, int64_t duration_ns, int64_t end_ns,
                        int64_t *deadline_ns)
{
    struct gc_state *state = trigger->state;
    state->count++;
    state->longest_ns = MAX(state->longest_ns, duration_ns);
    *deadline_ns = threshold_deadline_ns(&trigger->threshold, end_ns - duration_ns);
    return threshold_is_passed(&trigger->threshold, (double)duration_ns, end_ns);
}

static void pause_judge(struct trigger *trigger, const struct live_event *event,
                        const struct collection *gc, struct gc_pause pause)
{
    const struct process_names *names = &event->process->names;
    bool is_final = trigger->kind->variant == FIGURE_FINAL_PAUSE;
    int64_t duration_ns = is_final ? gc->final_pause_ns : gc->pause_ns, deadline_ns = 0;
    if ((is_final && !collection_has(gc, HAS_FINAL_PAUSE)) ||
        (gc->is_doubtful && event->process->lost_events > 0) ||
        !is_too_long(trigger, duration_ns, pause.end_ns, &deadline_ns))
        return;
    trigger_fire(trigger, (struct firing){MAX(deadline_ns, pause.start_ns), names->pid, event->tid},
                 "%sGC %u (generation %u) paused " PROCESS_FORMAT " for %s",
                 is_final ? "the end of background " : "", gc->number, gc->generation,
                 PROCESS_OF(*names), figure_spell((double)duration_ns, MEASURE_NS).text);
}

static void suspension_judge(struct trigger *trigger, const struct live_event *event,
                             const struct suspension *suspension)
{
    const struct process_names *names = &event->process->names;
    int64_t end_ns = event->event.time_ns, deadline_ns = 0;
    if (suspension->is_open && suspension->suspended_ns == end_ns &&
        suspension->start_ns >= event->process->lost_until_ns &&
        is_too_long(trigger, end_ns - suspension->start_ns, end_ns, &deadline_ns))
        trigger_fire(trigger, (struct firing){deadline_ns, names->pid, event->tid},
                     "the threads of " PROCESS_FORMAT " took %s to stop for a GC",
                     PROCESS_OF(*names),
                     figure_spell((double)(end_ns - suspension->start_ns), MEASURE_NS).text);
}

static void generation_judge(struct trigger *trigger, const struct live_event *event,
                             const struct collection *gc)
{
    const struct process_names *names = &event->process->names;
    if (gc && gc->generation == GENERATION_2)
        trigger_fire(trigger, (struct firing){gc->start_ns, names->pid, event->tid},
                     "GC %u of " PROCESS_FORMAT " is a blocking one of generation 2 (%s)",
                     gc->number, PROCESS_OF(*names),
                     value_name(&gc_reason_names, gc->reason) ?: "unknown reason");
}

static void gc_take(struct trigger *trigger, const struct live_event *event, void *pointer)
{
    struct gc_memo *memo = pointer;
    struct collection_pairing *pairing = &memo->pairing;
    if (!pairing->found)
        *pairing = collection_pairing_begin(0, &memo->found);
    struct event of_thread = event->event;
    of_thread.thread = event->tid;
    collection_pairing_step(of_thread.type)(pairing, &of_thread);

    if (trigger->kind->variant == FIGURE_GEN2) {
        generation_judge(trigger, event, paired_collection(pairing, pairing->blocking));
    } else if (trigger->kind->variant == FIGURE_SUSPEND) {
        suspension_judge(trigger, event, &pairing->for_collection);
        suspension_judge(trigger, event, &pairing->for_preparation);
    } else {
        for (size_t i = 0; i < memo->found.pauses.count; i++) {
            struct gc_pause pause = memo->found.pauses.items[i];
            pause_judge(trigger, event, paired_collection(pairing, pause.collection), pause);
        }
    }
    collection_pairing_forget(pairing);
}

// Since when the trigger's kind of span has been under way, or INT64_MAX.
static int64_t open_since_ns(struct gc_memo *memo, enum gc_figure figure, int64_t until_ns)
{
    struct collection_pairing view = memo->pairing;
    struct suspension *both[] = {&view.for_collection, &view.for_preparation};
    for (size_t i = 0; figure == FIGURE_SUSPEND && i < G_N_ELEMENTS(both); i++)
        both[i]->is_open &= both[i]->suspended_ns == INT64_MIN;
    if (figure == FIGURE_SUSPEND)
        view.for_collection.is_open &= view.for_collection.owner == NO_ID;
    if (figure == FIGURE_FINAL_PAUSE) {
        view.for_collection.is_open = false;
        view.for_preparation.is_open &= view.for_preparation.owner != NO_ID;
    }
    memo->found.end_ns = until_ns;
    memo->found.unfinished = (struct unfinished_pause){0};
    collection_pairing_finish(&view);
    return memo->found.unfinished.duration_ns > 0 ? memo->found.unfinished.start_ns : INT64_MAX;
}

static void gc_check(struct trigger *trigger, struct watched_process *process, void *memo,
                     struct check_time time)
{
    int64_t since_ns = open_since_ns(memo, trigger->kind->variant, time.now_ns);
    if (since_ns == INT64_MAX || since_ns < process->lost_until_ns)
        return;
    int64_t deadline_ns = threshold_deadline_ns(&trigger->threshold, since_ns);
    if (watched_process_has_sent(process, deadline_ns, time))
        trigger_fire(trigger, (struct firing){deadline_ns, process->names.pid},
                     trigger->kind->variant == FIGURE_SUSPEND
                         ? "the threads of " PROCESS_FORMAT " had not stopped for a GC after %s"
                         : "a GC had paused " PROCESS_FORMAT " for %s, and was not over",
                     PROCESS_OF(process->names),
                     figure_spell((double)(process->sent_ns - since_ns), MEASURE_NS).text);
}

static char *gc_describe(const struct trigger *trigger)
{
    const struct gc_state *state = trigger->state;
    return state->count == 0
               ? g_strdup("none yet")
               : g_strconcat("longest ", figure_spell((double)state->longest_ns, MEASURE_NS).text,
                             NULL);
}

#define GC_TRIGGER(word, figure, ...)                                                              \
    {                                                                                              \
        word, figure, sizeof(struct gc_state), sizeof(struct gc_memo),                             \
            .parse = gc_parse, .memo_deinit = gc_memo_deinit, .subscribe = gc_subscribe,           \
            .take = gc_take, __VA_ARGS__                                                           \
    }

const struct trigger_kind gc_triggers[] = {
    GC_TRIGGER("gc-pause", FIGURE_PAUSE, .check_process = gc_check, .describe = gc_describe),
    GC_TRIGGER("gc-suspend", FIGURE_SUSPEND, .check_process = gc_check, .describe = gc_describe),
    GC_TRIGGER("gc-final-pause", FIGURE_FINAL_PAUSE, .check_process = gc_check,
               .describe = gc_describe),
    GC_TRIGGER("gen2", FIGURE_GEN2),
    {NULL},
};
