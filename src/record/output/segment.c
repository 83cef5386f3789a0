#include "record/output/segment.h"

#include "formats/nettrace/metadata.h"

// Even as UTF-16, this leaves room for an event's other fields.
enum {
    TEXT_LIMIT_BYTES = NETTRACE_PART_LIMIT / 2 - 100
};

void segment_init(struct segment *segment, const struct nettrace_header *header)
{
    *segment = (struct segment){.number = 1, .writer = nettrace_writer_new(header)};
}

void segment_deinit(struct segment *segment)
{
    nettrace_writer_free(segment->writer);
    intern_table_deinit(&segment->type_keys);
    vector_deinit(&segment->types);
    vector_deinit(&segment->payload);
    arena_deinit(&segment->arena);
}

void segment_begin_next(struct segment *segment)
{
    nettrace_writer_begin_segment(segment->writer);
    segment->number++;
    segment->flushed_bytes = segment->thread_count = 0;
}

struct bytes segment_flush(struct segment *segment)
{
    struct bytes blocks = nettrace_writer_flush(segment->writer);
    segment->flushed_bytes += blocks.size;
    return blocks;
}

uint64_t segment_size_bytes(const struct segment *segment)
{
    return segment->flushed_bytes + nettrace_writer_pending_bytes(segment->writer);
}

struct recorded_type *segment_type(struct segment *segment, const struct nettrace_metadata *like)
{
    g_auto(byte_buffer) key = {0};
    nettrace_metadata_write(&key, 0, like);
    uint32_t index = intern_bytes(&segment->type_keys, buffer_bytes(&key));
    if (index == segment->types.count) {
        struct recorded_type *type = arena_new(&segment->arena, struct recorded_type, 1);
        type->metadata = *like;
        type->metadata.provider = arena_text(&segment->arena, like->provider);
        type->metadata.name = arena_text(&segment->arena, like->name);
        type->metadata.fields = arena_copy(&segment->arena, like->fields);
        type->identity = schema_identify(like->provider, like->event_id, like->version, like->name);
        vector_push(&segment->types, type);
    }
    return segment->types.items[index];
}

// Our own layouts have only these two types.
static void fields_declare(byte_buffer *out, const struct event_layout *layout)
{
    g_autofree struct nettrace_field *fields = g_new(struct nettrace_field, layout->field_count);
    for (size_t i = 0; i < layout->field_count; i++) {
        bool is_text = layout->fields[i].type == FIELD_UTF16;
        fields[i] = (struct nettrace_field){layout->fields[i].name,
                                            is_text ? NETTRACE_UTF16_STRING : NETTRACE_VARUINT};
    }
    nettrace_fields_write(out, fields, layout->field_count);
}

struct recorded_type *segment_known_type(struct segment *segment, enum provider provider,
                                         uint32_t id, uint8_t version)
{
    // Readers know the layouts of the other providers, and only ours must be declared.
    g_auto(byte_buffer) fields = {0};
    const struct event_layout *layout = schema_get(provider, id)->layout;
    if (layout && (provider == PROVIDER_PERFGLASS || provider == PROVIDER_UNIVERSAL_EVENTS))
        fields_declare(&fields, layout);
    struct nettrace_metadata metadata = {
        .provider = schema_provider_name(provider),
        .name = provider == PROVIDER_CLR_RUNDOWN ? "" : schema_get(provider, id)->name,
        .event_id = id,
        .version = version,
        .fields = buffer_bytes(&fields),
    };
    return segment_type(segment, &metadata);
}

struct bytes segment_fit_text(const char *text)
{
    size_t size = strnlen(text, TEXT_LIMIT_BYTES);
    while (size > 0 && (text[size] & 0xc0) == 0x80)
        size--;
    return (struct bytes){(const uint8_t *)text, size};
}

static struct live_thread *thread_describe(struct segment *segment, struct place place)
{
    struct live_thread *thread = live_process_thread(place.process, place.tid);
    if (thread->written_segment != segment->number) {
        thread->first_written_ns = thread->first_written_ns ?: place.time_ns;
        thread->written_segment = segment->number;
        thread->written_id = nettrace_writer_add_thread(segment->writer, place.process->pid,
                                                        thread->tid, thread->name);
        thread->is_name_written = true;
        segment->thread_count++;
    }
    return thread;
}

static void event_add(struct segment *segment, struct place place, struct recorded_type *type,
                      struct nettrace_event event)
{
    if (type->written_segment != segment->number) {
        type->written_segment = segment->number;
        type->written_id = nettrace_writer_add_metadata(segment->writer, &type->metadata);
    }
    event.ticks = place.time_ns;
    event.cpu = place.cpu;
    nettrace_writer_add_event(segment->writer, type->written_id,
                              thread_describe(segment, place)->written_id, &event);
}

void segment_write_fields(struct segment *segment, struct place place, enum provider provider,
                          uint32_t id, const void *fields)
{
    struct recorded_type *type = segment_known_type(segment, provider, id, 0);
    segment->payload.count = 0;
    if (fields)
        layout_encode(type->identity.schema->layout, fields, &segment->payload);
    event_add(segment, place, type,
              (struct nettrace_event){.payload = buffer_bytes(&segment->payload)});
}

void segment_text_encode(const char *text, byte_buffer *payload)
{
    g_autofree char *fitted = g_strndup(text, segment_fit_text(text).size);
    buffer_put_utf16z(payload, fitted);
}

void segment_write_text(struct segment *segment, struct place place, uint32_t id, const char *text)
{
    segment->payload.count = 0;
    segment_text_encode(text, &segment->payload);
    event_add(segment, place, segment_known_type(segment, PROVIDER_PERFGLASS, id, 0),
              (struct nettrace_event){.payload = buffer_bytes(&segment->payload)});
}

// Nothing tells of the end of a thread that only its events have shown.
static gboolean is_known_by_events_alone(void *tid G_GNUC_UNUSED, void *value,
                                         void *state G_GNUC_UNUSED)
{
    const struct live_thread *thread = value;
    return thread->written_segment > 0 && !thread->is_running && !thread->name[0];
}

bool segment_enter(struct segment *segment, struct place place)
{
    struct live_process *process = place.process;
    if (process->written_segment == segment->number)
        return false;
    g_hash_table_foreach_remove(process->threads, is_known_by_events_alone, NULL);
    // PerfView would leave the thread in the old process if an exec created a new one.
    if (*process->is_pid_written && process->written_segment == 0)
        segment_write_fields(segment, place, PROVIDER_PERFGLASS, PERFGLASS_EXEC, NULL);
    uint32_t id = *process->is_pid_written || process->was_there ? UNIVERSAL_EXISTING_PROCESS
                                                                 : UNIVERSAL_PROCESS_CREATE;
    *process->is_pid_written = true;
    process->written_segment = segment->number;
    struct universal_process_fields fields = {.NamespaceId.number = process->pid,
                                              .Name.text = segment_fit_text(process->name)};
    segment_write_fields(segment, place, PROVIDER_UNIVERSAL_SYSTEM, id, &fields);
    if (process->command_line)
        segment_write_text(segment, place, PERFGLASS_COMMAND_LINE, process->command_line);
    return true;
}

void segment_write(struct segment *segment, struct place place, struct recorded_type *type,
                   struct nettrace_event event)
{
    struct live_thread *thread = thread_describe(segment, place);
    if (!thread->is_name_written) { // it has been renamed, and a thread's row cannot change
        thread->is_name_written = true;
        segment_write_text(segment, place, PERFGLASS_THREAD_NAME, thread->name);
    }
    event_add(segment, place, type, event);
}
