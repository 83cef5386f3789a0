#include "record/trigger/live_feed.h"

#include "import/nettrace_layout.h"
#include "record/clock.h"
#include "record/probes/tracepoint_event.h"

#include <errno.h>
#include <signal.h>

enum {
    HELD_BYTES = 16 << 20
};

// A process is forgotten at the second sweep that misses it, by when its last events have come.
#define SWEEP_EVERY_NS NS_PER_SECOND

struct fed_type {
    struct live_type live;
    unsigned any_interest; // a bit for each interest that some trigger has
    uint8_t *interests;    // by trigger
};

struct fed_process {
    struct watched_process watched;
    struct live_feed *feed;
    bool is_gone;
    struct {
        bool is_admitted;
        void *memo;
    } of_trigger[];
};

struct live_feed {
    struct trigger *triggers;
    size_t count;
    struct id_map type_by_address;
    VECTOR(struct fed_type *) types;
    GHashTable *processes; // by pid
    struct timeline held;
    struct decoder decoder;
    int64_t swept_ns;
    bool has_runtime, has_losses;
    struct arena arena;
};

static void process_free(void *pointer)
{
    struct fed_process *process = pointer;
    for (size_t i = 0; i < process->feed->count; i++) {
        const struct trigger_kind *kind = process->feed->triggers[i].kind;
        if (process->of_trigger[i].memo && kind->memo_deinit)
            kind->memo_deinit(process->of_trigger[i].memo);
        g_free(process->of_trigger[i].memo);
    }
    watched_process_deinit(&process->watched);
    g_free(process);
}

struct live_feed *live_feed_new(struct trigger *triggers, size_t count)
{
    struct live_feed *feed = g_new0(struct live_feed, 1);
    feed->triggers = triggers;
    feed->count = count;
    feed->processes = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, process_free);
    return feed;
}

static void entry_drop(void *state G_GNUC_UNUSED, const struct timeline_entry *entry G_GNUC_UNUSED)
{
}

void live_feed_free(struct live_feed *feed)
{
    timeline_release(&feed->held, INT64_MAX, 0, entry_drop, NULL);
    timeline_deinit(&feed->held);
    g_hash_table_unref(feed->processes);
    id_map_deinit(&feed->type_by_address);
    vector_deinit(&feed->types);
    decoder_deinit(&feed->decoder);
    arena_deinit(&feed->arena);
    g_free(feed);
}

static const struct fed_type *type_of(struct live_feed *feed, const struct recorded_type *recorded)
{
    uint32_t *index = id_map_place(&feed->type_by_address, (uintptr_t)recorded);
    if (*index != NO_ID)
        return feed->types.items[*index];
    struct fed_type *type = arena_new(&feed->arena, struct fed_type, 1);
    nettrace_type_init(&type->live.type, &recorded->metadata, sizeof(uint64_t), &feed->arena);
    *index = (uint32_t)feed->types.count;
    type->live.type.index = *index + 1; // see runtime_events.h
    type->live.plain_name = arena_text(&feed->arena, recorded->metadata.name);
    type->interests = arena_new(&feed->arena, uint8_t, feed->count);
    vector_push(&feed->types, type);
    for (size_t i = 0; i < feed->count; i++) {
        struct trigger *trigger = &feed->triggers[i];
        if (trigger->kind->subscribe)
            type->interests[i] = (uint8_t)trigger->kind->subscribe(trigger, &type->live);
        type->any_interest |= 1U << type->interests[i];
    }
    enum provider provider = recorded->identity.provider;
    feed->has_runtime |=
        provider == PROVIDER_CLR || provider == PROVIDER_EVENTPIPE ||
        (provider == PROVIDER_OTHER && strcmp(type->live.type.provider, TRACEPOINT_PROVIDER) != 0);
    return type;
}

static struct fed_process *process_of(struct live_feed *feed, struct live_process *live)
{
    struct fed_process *process = g_hash_table_lookup(feed->processes, &live->pid);
    if (process && process->watched.live == live)
        return process;
    if (!process || !watched_process_follow(&process->watched, live)) {
        process = g_malloc0(sizeof *process + feed->count * sizeof *process->of_trigger);
        process->feed = feed;
        watched_process_init(&process->watched, live);
        g_hash_table_replace(feed->processes, &process->watched.names.pid, process);
    }
    for (size_t i = 0; i < feed->count; i++)
        process->of_trigger[i].is_admitted =
            trigger_admits(&feed->triggers[i], &process->watched.names);
    return process;
}

static void entry_deliver(struct live_feed *feed, const struct timeline_entry *entry,
                          enum interest interest)
{
    const struct fed_type *type = type_of(feed, entry->type);
    struct fed_process *process = process_of(feed, entry->place.process);
    const struct process_names *names = &process->watched.names;
    struct trace trace = {
        .processes = {&(struct process){names->pid, names->application}, 1},
        .threads = {&(struct thread){0, entry->place.tid}, 1},
    };
    struct event_activity activity;
    G_STATIC_ASSERT(sizeof activity == sizeof entry->activity);
    memcpy(&activity, &entry->activity, sizeof activity);
    struct live_event event = {
        {&type->live.type, entry->place.time_ns, 0, entry->place.cpu, &activity, entry->payload},
        &trace,
        &feed->decoder,
        &process->watched,
        entry->place.tid,
    };
    decoder_begin(&feed->decoder, &event.event);
    for (size_t i = 0; i < feed->count; i++) {
        struct trigger *trigger = &feed->triggers[i];
        void **memo = &process->of_trigger[i].memo;
        if (type->interests[i] != interest || !process->of_trigger[i].is_admitted)
            continue;
        *memo = *memo ?: g_malloc0(trigger->kind->memo_bytes);
        trigger->kind->take(trigger, &event, *memo);
    }
}

static void on_released(void *feed, const struct timeline_entry *entry)
{
    entry_deliver(feed, entry, INTEREST_IN_ORDER);
}

void live_feed_release(struct live_feed *feed, int64_t until_ns)
{
    timeline_release(&feed->held, until_ns, HELD_BYTES, on_released, feed);
}

void live_feed_take(struct live_feed *feed, const struct timeline_entry *entry)
{
    if (entry->kind != ENTRY_EVENT)
        return;
    // Every runtime describes its process, so one that has nothing else to say is met too.
    if (entry->type->identity.provider == PROVIDER_EVENTPIPE)
        process_of(feed, entry->place.process);
    unsigned interests = type_of(feed, entry->type)->any_interest;
    if (interests & 1U << INTEREST_AT_ONCE)
        entry_deliver(feed, entry, INTEREST_AT_ONCE);
    if (interests & 1U << INTEREST_IN_ORDER) {
        struct watched_process *process = &process_of(feed, entry->place.process)->watched;
        process->newest_ns = MAX(process->newest_ns, entry->place.time_ns);
        struct timeline_entry bare = *entry;
        bare.stack.size = 0;
        timeline_add(&feed->held, &bare);
    }
}

static gboolean process_sweep(void *pid G_GNUC_UNUSED, void *value, void *state G_GNUC_UNUSED)
{
    struct fed_process *process = value;
    bool was_gone = process->is_gone;
    process->is_gone = kill((pid_t)process->watched.names.pid, 0) != 0 && errno == ESRCH;
    return was_gone && process->is_gone;
}

void live_feed_check(struct live_feed *feed, struct check_time time)
{
    GHashTableIter processes;
    void *value = NULL;
    for (g_hash_table_iter_init(&processes, feed->processes);
         g_hash_table_iter_next(&processes, NULL, &value);) {
        struct watched_process *process = &((struct fed_process *)value)->watched;
        watched_process_note_losses(process, time.now_ns);
        feed->has_losses |= process->lost_events > 0;
    }
    live_feed_release(feed, time.settled_ns);
    for (g_hash_table_iter_init(&processes, feed->processes);
         g_hash_table_iter_next(&processes, NULL, &value);) {
        struct fed_process *process = value;
        for (size_t i = 0; i < feed->count; i++) {
            struct trigger *trigger = &feed->triggers[i];
            void *memo = process->of_trigger[i].memo;
            if (memo && trigger->kind->check_process)
                trigger->kind->check_process(trigger, &process->watched, memo, time);
        }
    }
    if (time.now_ns >= feed->swept_ns + SWEEP_EVERY_NS) {
        feed->swept_ns = time.now_ns;
        g_hash_table_foreach_remove(feed->processes, process_sweep, NULL);
    }
}

bool live_feed_has_runtime(const struct live_feed *feed)
{
    return feed->has_runtime;
}

bool live_feed_has_losses(const struct live_feed *feed)
{
    return feed->has_losses;
}
