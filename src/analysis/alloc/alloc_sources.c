#include "analysis/alloc/alloc_sources.h"

#include "analysis/alloc/births.h"
#include "analysis/alloc/heap_replay.h"
#include "model/thread_roots.h"

enum {
    FULL_COLLECTION = 2
};

struct collection_mark {
    int64_t time_ns;
    thread_id thread;
    uint32_t generation;
};

typedef struct gathering {
    struct scan scan;
    struct births births;
    bool follows_objects;
    VECTOR(struct heap_replay) replays; // by process
    VECTOR(replay_step *) steps;        // by event type
    VECTOR(struct collection_mark) marks;
} gathering;

static void gathering_deinit(struct gathering *self)
{
    for (size_t i = 0; i < self->replays.count; i++)
        heap_replay_deinit(&self->replays.items[i]);
    vector_deinit(&self->replays);
    vector_deinit(&self->steps);
    vector_deinit(&self->marks);
    stack_source_free(self->births.source);
    births_deinit(&self->births);
    scan_deinit(&self->scan);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gathering, gathering_deinit)

static struct heap_replay *replay_of(struct gathering *self, thread_id thread)
{
    process_id process = self->scan.trace->threads.items[thread].process;
    vector_extend_to(&self->replays, process + 1);
    return &self->replays.items[process];
}

static void on_allocation(void *state, const struct event *event)
{
    struct gathering *self = state;
    struct allocation allocation;
    if (!allocation_read(event, &allocation) || (self->follows_objects && allocation.address == 0))
        return;
    size_t birth = births_add(&self->births, event, &allocation);
    if (self->follows_objects)
        heap_replay_allocate(replay_of(self, event->thread), &allocation, birth);
}

static void on_step(void *state, const struct event *event)
{
    struct gathering *self = state;
    self->steps.items[event->type->index](replay_of(self, event->thread), event);
    struct clr_gc_stop_fields stop;
    if (event->type->layout == &clr_gc_stop_layout && event_decode(event, &stop) &&
        stop.Depth.number <= FULL_COLLECTION)
        vector_push(&self->marks, (struct collection_mark){event->time_ns, event->thread,
                                                           (uint32_t)stop.Depth.number});
}

static event_handler *subscribe_allocations(void *state G_GNUC_UNUSED,
                                            const struct event_type *type)
{
    return event_type_is_allocation(type) ? on_allocation : NULL;
}

static event_handler *subscribe_collections(void *state, const struct event_type *type)
{
    struct gathering *self = state;
    replay_step *step = heap_replay_step(type);
    vector_extend_to(&self->steps, type->index + 1);
    self->steps.items[type->index] = step;
    return step ? on_step : NULL;
}

static bool gather(struct gathering *self, struct trace *trace, const char *clock, GError **error)
{
    self->scan.trace = trace;
    self->births = (struct births){&self->scan, stack_source_new(UNIT_BYTES)};
    scan_add(&self->scan, (struct event_subscriber){subscribe_allocations, self},
             self->follows_objects ? SCAN_BY_TIME_WITH_STACKS : SCAN_BY_THREAD);
    if (self->follows_objects)
        scan_add(&self->scan, (struct event_subscriber){subscribe_collections, self}, SCAN_BY_TIME);
    if (!scan_run(&self->scan, error))
        return false;
    self->births.source->duration_ns = trace->duration_ns;
    self->births.source->clock = clock;
    return true;
}

static void sample_add(struct stack_source *source, struct sample sample, double count)
{
    vector_push(&source->samples, sample);
    vector_push(&source->counts, count);
}

// Without survivors, an object would seem to live for ever.
static bool is_followed(struct gathering *self, thread_id thread)
{
    return !self->follows_objects || replay_of(self, thread)->has_survival ||
           self->scan.trace->recorded & RECORDED_SURVIVAL;
}

static bool is_usable(struct gathering *self, size_t birth)
{
    return birth_counts(&self->births, birth) &&
           is_followed(self, self->births.source->samples.items[birth].thread);
}

// Drops the births that are unusable or, if `wanted` is given, unwanted.
static struct stack_source *source_take(struct gathering *self, const bool *wanted)
{
    struct stack_source *source = self->births.source;
    size_t kept = 0, birth_count = self->births.details.count;
    for (size_t i = 0; i < source->samples.count; i++) {
        if (i >= birth_count || ((!wanted || wanted[i]) && is_usable(self, i))) {
            source->counts.items[kept] = source->counts.items[i];
            source->samples.items[kept++] = source->samples.items[i];
        }
    }
    source->samples.count = source->counts.count = kept;
    thread_roots_add(source, self->scan.trace, NULL);
    return g_steal_pointer(&self->births.source);
}

bool alloc_source_build(struct trace *trace, const struct source_options *options G_GNUC_UNUSED,
                        struct stack_source **source, GError **error)
{
    g_auto(gathering) found = {0};
    if (!gather(&found, trace, "allocated bytes", error))
        return false;
    births_name(&found.births);
    *source = source_take(&found, NULL);
    (*source)->hint = "--fold LargeObject adds large objects to their types; --fold '^Type "
                      ";LargeObject' shows the methods that allocate.";
    if ((*source)->samples.count == 0 && !(trace->recorded & RECORDED_ALLOCATIONS))
        (*source)->not_recorded = "This trace has no allocation events. `perfglass run -- COMMAND` "
                                  "records them, as does dotnet-trace's profile gc-verbose.";
    return true;
}

// Says what a replay could not follow. `remark` is what holds when it could follow everything.
static void replay_describe(struct gathering *self, const char *remark)
{
    struct stack_source *source = self->births.source;
    const struct trace *trace = self->scan.trace;
    const uint32_t needed = RECORDED_SURVIVAL | RECORDED_ALLOCATIONS;
    bool has_followed = (trace->recorded & needed) == needed, has_others = false;
    for (size_t i = 0; i < self->births.details.count; i++)
        *(is_followed(self, source->samples.items[i].thread) ? &has_followed : &has_others) = true;
    if (!has_followed)
        source->not_recorded =
            "This trace does not tell which allocations survive. "
            "`perfglass run --profile gc`, or `collect` with that option, records that.";
    bool has_walks = false;
    for (size_t i = 0; i < self->replays.count; i++)
        has_walks |= self->replays.items[i].has_walks;
    bool is_damaged = trace->damage.lost_events > 0 || trace->damage.damaged_blocks > 0;
    source->remark = arena_printf(
        &source->arena, "%s%s%s%s", remark,
        has_walks ? " After a background collection a few dead objects can seem alive; with "
                    "DOTNET_gcConcurrent=0 none do."
                  : "",
        has_others ? " Processes that did not report their survivors are left out." : "",
        is_damaged ? " Where the record of its survival was lost, an object seems to die." : "");
}

static void marks_add(struct gathering *self)
{
    struct stack_source *source = self->births.source;
    stack_id stacks[FULL_COLLECTION + 1];
    for (unsigned i = 0; i <= FULL_COLLECTION; i++) {
        g_autofree char *text = g_strdup_printf("GC Occurred Gen(%u)", i);
        stacks[i] =
            stack_table_push(&source->table, NO_ID, stack_table_label(&source->table, text));
    }
    for (size_t i = 0; i < self->marks.count; i++) {
        struct collection_mark mark = self->marks.items[i];
        if (is_followed(self, mark.thread))
            sample_add(source,
                       (struct sample){mark.time_ns, 0, stacks[mark.generation], mark.thread}, 0);
    }
}

bool net_memory_source_build(struct trace *trace,
                             const struct source_options *options G_GNUC_UNUSED,
                             struct stack_source **source, GError **error)
{
    g_auto(gathering) found = {.follows_objects = true};
    if (!gather(&found, trace, "bytes allocated and not yet freed", error))
        return false;
    births_name(&found.births);
    replay_describe(&found, "An object counts until a collection frees it, so the total includes "
                            "garbage that was not yet collected.");
    struct stack_source *built = found.births.source;
    for (size_t process = 0; process < found.replays.count; process++) {
        const struct heap_replay *replay = &found.replays.items[process];
        for (size_t i = 0; i < replay->deaths.count; i++) {
            struct death death = replay->deaths.items[i];
            struct sample birth = built->samples.items[death.birth];
            if (birth_counts(&found.births, death.birth))
                sample_add(built,
                           (struct sample){death.time_ns, -birth.metric, birth.stack, birth.thread},
                           -built->counts.items[death.birth]);
        }
    }
    if (!built->not_recorded)
        marks_add(&found);
    *source = source_take(&found, NULL);
    return true;
}

bool gen2_deaths_source_build(struct trace *trace,
                              const struct source_options *options G_GNUC_UNUSED,
                              struct stack_source **source, GError **error)
{
    g_auto(gathering) found = {.follows_objects = true};
    if (!gather(&found, trace, "bytes freed by generation 2 collections", error))
        return false;
    g_autofree bool *wanted = g_new0(bool, found.births.details.count + 1);
    for (size_t process = 0; process < found.replays.count; process++) {
        const struct heap_replay *replay = &found.replays.items[process];
        for (size_t i = 0; i < replay->deaths.count; i++) {
            struct death death = replay->deaths.items[i];
            wanted[death.birth] = death.collected_generation == FULL_COLLECTION;
            found.births.details.items[death.birth].died_young = death.generation < FULL_COLLECTION;
        }
    }
    births_name(&found.births);
    replay_describe(&found, "Times are those of allocation. DiedYoung marks what a cheaper "
                            "collection could have freed; `--exclude DiedYoung` hides it.");
    *source = source_take(&found, wanted);
    return true;
}
