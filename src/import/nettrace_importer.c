#include "import/nettrace_importer.h"

#include "formats/nettrace/metadata.h"
#include "formats/nettrace/reader.h"
#include "import/cataloguer.h"
#include "import/nettrace_layout.h"
#include "import/process_tracker.h"

#include <inttypes.h>

// Small enough to stay in the processor's cache between the kernel's copy and our reading.
enum {
    READ_BYTES = 256 << 10
};

G_STATIC_ASSERT(sizeof(struct event_activity) == sizeof(struct nettrace_activity));

// Where the events of one metadata record go.
struct route {
    const struct nettrace_metadata *metadata; // NULL for a `committed_usage`
    struct event_type *type;
    event_handler *catalogue, *subscriber;
    bool announces_process;
    struct route *committed_usage; // of the runtime's dynamic event, which stands for several
};

struct nettrace_importer {
    struct event_source source;
    struct input *input;
    struct trace *trace;
    struct process_tracker processes;
    struct intern_table type_keys;         // by event type; empty in a clone
    const struct intern_table *known_keys; // these, or those of the importer that was cloned
    int64_t start_ticks;
    double ns_per_tick;
    bool is_ours;

    // Of the scan under way.
    const struct event_subscriber *subscriber;
    struct cataloguer cataloguer;
    VECTOR(struct route *) routes;
    bool has_strayed; // from the catalogue, so the file has changed
};

static int64_t time_of(const struct nettrace_importer *importer, int64_t ticks)
{
    const double limit_ns = 1e18; // only damage gets there; sums of times still fit
    int64_t elapsed = (int64_t)((uint64_t)ticks - (uint64_t)importer->start_ticks);
    return (int64_t)CLAMP((double)elapsed * importer->ns_per_tick, -limit_ns, limit_ns);
}

static void on_header(void *state, const struct nettrace_header *header)
{
    struct nettrace_importer *importer = state;
    struct trace *trace = importer->trace;
    if (trace->is_catalogued)
        return;
    importer->start_ticks = header->start_ticks;
    trace->ns_per_tick = importer->ns_per_tick = 1e9 / (double)header->ticks_per_second;
    trace->format = header->version < 4 ? "netperf" : "nettrace";
    trace->format_version = header->version;
    trace->pointer_size = header->pointer_size;
    trace->cpu_count = header->cpu_count;
    if (header->start_utc.year != 0) {
        trace->start_time = arena_printf(
            &trace->arena, "%04u-%02u-%02uT%02u:%02u:%02u.%03uZ", header->start_utc.year,
            header->start_utc.month, header->start_utc.day, header->start_utc.hour,
            header->start_utc.minute, header->start_utc.second, header->start_utc.millisecond);
    }
    for (size_t i = 0; i < header->key_count; i++) {
        const struct nettrace_key *key = &header->keys[i];
        if (strcmp(key->key, RECORDING_KEY_VERSION) == 0)
            importer->is_ours = trace->sampling.marks_broken_stacks = true;
        if (strcmp(key->key, RECORDING_KEY_RECORDED) == 0)
            trace->recorded = recorded_parse(key->value);
        if (strcmp(key->key, RECORDING_KEY_INTERVAL) == 0) {
            trace->sampling.interval_ns = MAX(g_ascii_strtoll(key->value, NULL, 10), 0);
            trace->sampling.was_on = true;
        }
        if (strcmp(key->key, RECORDING_KEY_DROPPED) == 0) {
            char *rest;
            trace->dropped_bytes = g_ascii_strtoull(key->value, &rest, 10);
            trace->dropped_ns = g_ascii_strtoll(rest, NULL, 10);
        }
    }
}

// Segments and processes describe the same type again. NULL if a finished catalogue lacks it.
static struct event_type *type_of(struct nettrace_importer *importer,
                                  const struct nettrace_metadata *metadata)
{
    struct trace *trace = importer->trace;
    g_auto(byte_buffer) key = {0};
    nettrace_metadata_write(&key, 0, metadata);
    event_type_id index = trace->is_catalogued
                              ? intern_find(importer->known_keys, buffer_bytes(&key))
                              : intern_bytes(&importer->type_keys, buffer_bytes(&key));
    if (index == NO_ID)
        return NULL;
    if (index == trace->event_types.count) {
        struct event_type *type = arena_new(&trace->arena, struct event_type, 1);
        type->index = index;
        nettrace_type_init(type, metadata, trace->pointer_size, &trace->arena);
        vector_push(&trace->event_types, type);
    }
    return trace->event_types.items[index];
}

static struct route *route_add(struct nettrace_importer *importer,
                               const struct nettrace_metadata *metadata)
{
    const struct event_subscriber *subscriber = importer->subscriber;
    struct event_type *type = type_of(importer, metadata);
    importer->has_strayed |= !type;
    if (!type)
        return NULL;
    struct route *route = g_new0(struct route, 1);
    vector_push(&importer->routes, route);
    route->type = type;
    route->announces_process = event_has_layout(route->type->identity, &universal_process_layout) ||
                               event_is(route->type->identity, PROVIDER_PERFGLASS, PERFGLASS_EXEC);
    if (!importer->trace->is_catalogued)
        route->catalogue = cataloguer_subscribe(route->type);
    if (subscriber)
        route->subscriber = subscriber->subscribe(subscriber->state, route->type);
    return route;
}

static void on_metadata(void *state, struct nettrace_metadata *metadata)
{
    struct nettrace_importer *importer = state;
    struct route *route = route_add(importer, metadata);
    if (!route) {
        metadata->is_wanted = false;
        return;
    }
    route->metadata = metadata;
    if (event_is(route->type->identity, PROVIDER_CLR, CLR_GC_DYNAMIC)) {
        struct nettrace_metadata named = *metadata;
        named.event_id = CLR_GC_COMMITTED_USAGE;
        route->committed_usage = route_add(importer, &named);
    }
    metadata->sink_data = route;
    // Where pids can be reused, any event may be a thread's first in a new process.
    metadata->is_wanted = route->catalogue || route->subscriber || route->committed_usage ||
                          route->announces_process || importer->trace->format_version >= 6;
}

static inline thread_id thread_of(struct nettrace_importer *importer,
                                  struct nettrace_thread *thread)
{
    if (G_UNLIKELY(thread->sink_stamp != importer->processes.generation)) {
        struct trace *trace = importer->trace;
        thread->sink_id = process_tracker_thread(&importer->processes, thread->pid, thread->tid);
        thread->sink_stamp = importer->processes.generation;
        importer->has_strayed |= thread->sink_id == NO_ID;
        if (!trace->is_catalogued && thread->name && !trace->threads.items[thread->sink_id].name)
            trace->threads.items[thread->sink_id].name = arena_text(&trace->arena, thread->name);
    }
    return thread->sink_id;
}

static void on_thread(void *state, struct nettrace_thread *thread)
{
    struct nettrace_importer *importer = state;
    if (importer->trace->format_version < 6)
        thread_of(importer, thread);
}

static const struct route *dynamic_route(const struct trace *trace, const struct route *route,
                                         struct bytes payload)
{
    static const uint16_t name[] = u"CommittedUsage";
    if (!bytes_start_with(payload, BYTES_OF(name)))
        return route;
    if (!trace->is_catalogued) { // the reader has counted it as the dynamic event
        route->type->count--;
        route->committed_usage->type->count++;
    }
    return route->committed_usage;
}

static void on_event(void *state, const struct nettrace_delivery *delivery)
{
    struct nettrace_importer *importer = state;
    const struct route *route = delivery->metadata->sink_data;
    if (G_UNLIKELY(route->committed_usage))
        route = dynamic_route(importer->trace, route, delivery->event.payload);
    if (G_UNLIKELY(route->announces_process)) {
        bool is_new =
            !event_is(route->type->identity, PROVIDER_UNIVERSAL_SYSTEM, UNIVERSAL_EXISTING_PROCESS);
        process_tracker_announce(&importer->processes, delivery->thread->pid, is_new,
                                 time_of(importer, delivery->event.ticks));
    }
    struct event event = {
        .type = route->type,
        .time_ns = time_of(importer, delivery->event.ticks),
        .thread = thread_of(importer, delivery->thread),
        .cpu = delivery->event.cpu,
        .activity = (const struct event_activity *)&delivery->event.activity,
        .payload = delivery->event.payload,
        .stack = {delivery->event.stack, delivery->stack_memo},
    };
    if (G_UNLIKELY(importer->has_strayed))
        return;
    if (route->catalogue)
        route->catalogue(&importer->cataloguer, &event);
    if (route->subscriber)
        route->subscriber(importer->subscriber->state, &event);
}

static void damage_record(struct nettrace_importer *importer,
                          const struct nettrace_progress *progress)
{
    struct trace *trace = importer->trace;
    struct trace_damage *damage = &trace->damage;
    const char *archive_damage = input_damage(importer->input);
    damage->lost_events = progress->lost_events;
    damage->damaged_events += progress->damaged_events;
    damage->damaged_blocks = progress->damaged_blocks + (archive_damage && progress->has_ended);
    // Our recorder keeps an end mark in place, so that PerfView opens the file at any moment.
    damage->is_truncated = !progress->has_ended || (importer->is_ours && !trace->stop_reason);
    damage->is_being_recorded = damage->is_truncated && input_is_being_recorded(importer->input);

    if (archive_damage)
        damage->first_cause = arena_printf(&trace->arena, "zip archive: %s", archive_damage);
    else if (progress->damaged_blocks > 0)
        damage->first_cause =
            arena_printf(&trace->arena, "the block at byte %" PRIu64 " is damaged",
                         progress->first_damage_offset);
    else if (!progress->has_ended)
        damage->first_cause = "the file breaks off before its end mark";
    else if (damage->is_truncated && !damage->is_being_recorded)
        damage->first_cause = "the recorder did not finish it";
}

static void totals_record(struct nettrace_importer *importer,
                          const struct nettrace_progress *progress)
{
    for (size_t i = 0; i < importer->routes.count; i++) {
        const struct route *route = importer->routes.items[i];
        route->type->count += route->metadata ? route->metadata->count : 0;
    }
    if (progress->last_ticks > importer->start_ticks)
        importer->trace->duration_ns = time_of(importer, progress->last_ticks);
    damage_record(importer, progress);
}

static void settled_record(struct nettrace_importer *importer,
                           const struct nettrace_progress *progress)
{
    // Our recorder marks every event as sorted, even one that reached it too late for that.
    int64_t margin_ns = importer->is_ours ? 1000 * NS_PER_MS : 0;
    if (progress->settled_ticks != INT64_MIN)
        importer->trace->settled_ns = time_of(importer, progress->settled_ticks) - margin_ns;
}

static uint64_t events_met(const struct nettrace_importer *importer)
{
    uint64_t count = 0;
    for (size_t i = 0; i < importer->routes.count; i++) {
        const struct route *route = importer->routes.items[i];
        count += route->metadata ? route->metadata->count : 0;
    }
    return count;
}

static bool stream_read(struct nettrace_importer *importer, struct nettrace_reader *reader,
                        GError **error)
{
    const struct trace *trace = importer->trace;
    for (size_t count = 1; count > 0;) {
        if (trace->watch)
            trace->watch->progress = input_progress(importer->input);
        uint8_t *room = nettrace_reader_room(reader, READ_BYTES);
        if (!watch_check(trace->watch, error) ||
            !input_read(importer->input, room, READ_BYTES, &count, error) ||
            !nettrace_reader_take(reader, count, error))
            return false;
        if (importer->has_strayed)
            return input_fail_changed(error);
        settled_record(importer, nettrace_reader_progress(reader));
    }
    return !trace->is_catalogued || events_met(importer) == trace->event_count ||
           input_fail_changed(error);
}

static bool importer_scan(struct event_source *source, struct trace *trace,
                          const struct event_subscriber *subscriber, GError **error)
{
    struct nettrace_importer *importer = (struct nettrace_importer *)source;
    if (trace->is_catalogued && !input_rewind(importer->input, error))
        return false;
    importer->subscriber = subscriber;
    importer->has_strayed = false;
    process_tracker_begin_scan(&importer->processes);
    struct nettrace_reader *reader = nettrace_reader_new(
        (struct nettrace_sink){on_header, on_metadata, on_thread, on_event, importer});

    bool is_read = stream_read(importer, reader, error);
    if (is_read && !trace->is_catalogued)
        totals_record(importer, nettrace_reader_progress(reader));

    nettrace_reader_free(reader);
    cataloguer_deinit(&importer->cataloguer);
    for (size_t i = 0; i < importer->routes.count; i++)
        g_free(importer->routes.items[i]);
    vector_deinit(&importer->routes);
    return is_read;
}

static void importer_free(struct event_source *source)
{
    struct nettrace_importer *importer = (struct nettrace_importer *)source;
    input_free(importer->input);
    process_tracker_deinit(&importer->processes);
    intern_table_deinit(&importer->type_keys);
    g_free(importer);
}

static struct nettrace_importer *importer_new(struct event_source source, struct trace *trace,
                                              struct input *input)
{
    struct nettrace_importer *importer = g_new0(struct nettrace_importer, 1);
    importer->source = source;
    importer->input = input;
    importer->trace = importer->processes.trace = importer->cataloguer.trace = trace;
    importer->known_keys = &importer->type_keys;
    return importer;
}

static bool importer_clone(const struct event_source *source, struct trace *handle,
                           struct event_source **clone, GError **error)
{
    const struct nettrace_importer *original = (const struct nettrace_importer *)source;
    struct input *reopened = NULL;
    if (!input_clone(original->input, &reopened, error))
        return false;
    struct nettrace_importer *importer = importer_new(*source, handle, reopened);
    importer->known_keys = original->known_keys;
    importer->start_ticks = original->start_ticks;
    importer->ns_per_tick = original->ns_per_tick;
    importer->is_ours = original->is_ours;
    *clone = &importer->source;
    return true;
}

void nettrace_importer_attach(struct trace *trace, struct input *input)
{
    struct event_source source = {importer_scan, importer_clone, importer_free};
    trace->source = &importer_new(source, trace, input)->source;
}
