#include "reading.h"

#include "unit.h"

#include <inttypes.h>

const struct stream_format formats[FORMAT_COUNT] = {
    {3, 4, false}, {3, 8, false}, {4, 4, true},  {4, 8, false}, {5, 4, false},
    {5, 8, true},  {6, 4, true},  {6, 4, false}, {6, 8, true},  {6, 8, false},
};

char *event_line(uint32_t event_id, uint64_t pid, uint64_t tid, const struct nettrace_event *event)
{
    static const struct nettrace_activity none;
    bool has_activity = !bytes_equal(BYTES_OF(event->activity), BYTES_OF(none));
    g_autofree char *payload = g_base64_encode(event->payload.data, event->payload.size);
    g_autofree char *stack = g_base64_encode(event->stack.data, event->stack.size);
    g_autofree char *activity =
        g_base64_encode((const uint8_t *)&event->activity, has_activity ? sizeof none : 0);
    return g_strdup_printf("%" PRId64 " type %u thread %" PRIu64 "/%" PRIu64 " cpu %u %s|%s|%s",
                           event->ticks, event_id, pid, tid, event->cpu, payload, stack, activity);
}

static void on_header(void *state, const struct nettrace_header *header)
{
    ((struct reading *)state)->header = *header;
}

static void on_metadata(void *state, struct nettrace_metadata *metadata)
{
    metadata->is_wanted = true;
    g_ptr_array_add(((struct reading *)state)->metadata, metadata);
}

static void on_event(void *state, const struct nettrace_delivery *delivery)
{
    g_ptr_array_add(((struct reading *)state)->lines,
                    event_line(delivery->metadata->event_id, delivery->thread->pid,
                               delivery->thread->tid, &delivery->event));
}

void reading_init(struct reading *reading, struct bytes stream, size_t piece_limit)
{
    *reading = (struct reading){
        .reader = nettrace_reader_new(
            (struct nettrace_sink){on_header, on_metadata, NULL, on_event, reading}),
        .lines = g_ptr_array_new_with_free_func(g_free),
        .metadata = g_ptr_array_new(),
    };
    size_t done = 0;
    for (size_t size = 1; size > 0 && !reading->error; done += size) {
        size = MIN(1 + (done + 7) * 2654435761U % piece_limit, stream.size - done);
        memcpy(nettrace_reader_room(reading->reader, size + 1), stream.data + done, size);
        bool is_taken = nettrace_reader_take(reading->reader, size, &reading->error);
        assert_int_equal(is_taken, !reading->error);
    }
    reading->progress = *nettrace_reader_progress(reading->reader);
}

void reading_deinit(struct reading *reading)
{
    nettrace_reader_free(reading->reader);
    g_ptr_array_unref(reading->lines);
    g_ptr_array_unref(reading->metadata);
    g_clear_error(&reading->error);
}

void assert_lines(const struct reading *reading, const GPtrArray *lines, size_t count)
{
    assert_null(reading->error);
    assert_int_equal(reading->lines->len, count);
    for (size_t i = 0; i < count; i++)
        assert_string_equal(reading->lines->pdata[i], lines->pdata[i]);
}

enum {
    STACKS = 12,
    DEPTH = 4,
    BLOCK_EVENT_LIMIT = 6,
    THREAD_LIMIT = 64
};

struct seeding {
    GRand *random;
    uint64_t frames[STACKS][DEPTH + 1];
    uint32_t sequences[THREAD_LIMIT];
    int64_t ticks;
};

static uint32_t below(struct seeding *seeding, uint32_t limit)
{
    return g_rand_int(seeding->random) % limit;
}

// Ids grow past 1,024, where a reader may keep them differently.
static uint32_t type_id(uint32_t number)
{
    return 1 + number * 400;
}

static struct stream_event seeded_event(struct seeding *seeding, uint32_t known)
{
    uint32_t stack = below(seeding, STACKS), capture_thread = 1 + below(seeding, known);
    seeding->ticks += 100;
    return (struct stream_event){
        .type = type_id(below(seeding, known)),
        .sequence = ++seeding->sequences[capture_thread],
        .cpu = below(seeding, 2),
        .thread = 1 + below(seeding, known),
        .capture_thread = capture_thread,
        .ticks = seeding->ticks - 101 * below(seeding, 2),
        .activity = below(seeding, 3),
        .related_activity = below(seeding, 4) / 3 * 9,
        .frames = seeding->frames[stack],
        .depth = stack % (DEPTH + 1),
        .payload = {(const uint8_t *)seeding->frames[below(seeding, STACKS)], below(seeding, 10)},
    };
}

static char *expected_line(struct stream_format format, const struct stream_event *built)
{
    g_auto(byte_buffer) stack = {0};
    for (size_t i = 0; i < built->depth; i++)
        buffer_put_unsigned(&stack, built->frames[i], format.pointer_size);
    struct nettrace_event event = {built->ticks, format.version > 3 ? built->cpu : 0,
                                   .stack = buffer_bytes(&stack), .payload = built->payload};
    memset(event.activity.id, built->activity, 16);
    memset(event.activity.related_id, built->related_activity, 16);
    bool has_rows = format.version >= 6;
    return event_line(built->type + 5, has_rows ? 70 + built->thread : STREAM_PID,
                      has_rows ? built->thread << 33 : built->thread, &event);
}

struct stream seeded_stream(struct stream_format format, uint32_t seed, unsigned event_blocks,
                            GPtrArray *lines)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct seeding seeding = {random, .ticks = STREAM_START_TICKS + 1000};
    for (size_t i = 0; i < STACKS * (DEPTH + 1); i++)
        seeding.frames[i % STACKS][i / STACKS] = 0x7f1200000000 | g_rand_int(random);

    struct stream stream = stream_begin(format, NULL);
    for (uint32_t known = 1; known <= event_blocks; known++) {
        uint32_t id = type_id(known - 1);
        stream_add_type(&stream, (struct stream_type){id, id + 5, "P", "E"});
        stream_add_thread(&stream, known, 70 + known, (uint64_t)known << 33, "worker");
        if (format.version >= 6 && below(&seeding, 3) == 0)
            stream_add_block(&stream, BLOCK_FUTURE, bytes_of_text("news"));
        struct stream_event events[BLOCK_EVENT_LIMIT];
        size_t count = 1 + below(&seeding, BLOCK_EVENT_LIMIT);
        for (size_t i = 0; i < count; i++) {
            events[i] = seeded_event(&seeding, known);
            g_ptr_array_add(lines, expected_line(format, &events[i]));
        }
        stream_add_events(&stream, events, count);
        if (below(&seeding, 2) == 0)
            stream_add_sequence_point(&stream, 0, known, seeding.sequences[known]);
    }
    if (format.version >= 6)
        stream_remove_thread(&stream, 1, seeding.sequences[1]);
    stream_end(&stream);
    return stream;
}
