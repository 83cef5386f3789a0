#include "record/attach/walk_stream.h"

#include "record/clock.h"

struct route {
    struct event_type type;
    event_handler *handler;
    void *state;
};

static void on_header(void *state, const struct nettrace_header *header)
{
    ((struct walk_stream *)state)->header = *header;
}

static void on_metadata(void *state, struct nettrace_metadata *metadata)
{
    struct walk_stream *stream = state;
    struct route *route = arena_new(&stream->arena, struct route, 1);
    struct event_identity identity =
        schema_identify(metadata->provider, metadata->event_id, metadata->version, metadata->name);
    route->type = (struct event_type){
        .id = metadata->event_id,
        .version = metadata->version,
        .pointer_size = stream->header.pointer_size,
        .identity = identity,
        .layout = identity.schema ? identity.schema->layout : NULL,
    };
    struct event_subscriber subscriber = heap_walk_subscriber(stream->walk);
    route->handler = subscriber.subscribe(subscriber.state, &route->type);
    route->state = subscriber.state;
    metadata->sink_data = route;
    metadata->is_wanted = route->handler != NULL;
}

static void on_event(void *state, const struct nettrace_delivery *delivery)
{
    const struct nettrace_header *header = &((struct walk_stream *)state)->header;
    const struct route *route = delivery->metadata->sink_data;
    double ticks = (double)delivery->event.ticks - (double)header->start_ticks;
    struct event event = {
        .type = &route->type,
        .time_ns =
            (int64_t)CLAMP(ticks * NS_PER_SECOND / (double)header->ticks_per_second, 0, 1e18),
        .thread = (thread_id)delivery->thread->tid,
        .payload = delivery->event.payload,
    };
    route->handler(route->state, &event);
}

struct walk_stream *walk_stream_new(void)
{
    struct walk_stream *stream = g_new0(struct walk_stream, 1);
    stream->walk = heap_walk_new();
    heap_walk_await_full(stream->walk);
    stream->reader =
        nettrace_reader_new((struct nettrace_sink){on_header, on_metadata, NULL, on_event, stream});
    return stream;
}

void walk_stream_free(struct walk_stream *stream)
{
    nettrace_reader_free(stream->reader);
    heap_walk_free(stream->walk);
    arena_deinit(&stream->arena);
    g_free(stream);
}

bool walk_stream_take(struct walk_stream *stream, struct bytes bytes, GError **error)
{
    memcpy(nettrace_reader_room(stream->reader, bytes.size), bytes.data, bytes.size);
    return nettrace_reader_take(stream->reader, bytes.size, error);
}

uint64_t walk_stream_lost_events(const struct walk_stream *stream)
{
    const struct nettrace_progress *progress = nettrace_reader_progress(stream->reader);
    return progress->lost_events + progress->damaged_events + progress->damaged_blocks;
}
