#include "builders/trace_builder.h"

#include "analysis/sources.h"
#include "import/import.h"
#include "unit.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MODULE_ID = 0x7700,
    CAPTURE_THREAD = 1,
    EVENT_THREAD = 2
};

struct trace_builder trace_builder_begin(uint32_t version, uint32_t pointer_size,
                                         const char *const key[2])
{
    static const struct stream_type types[] = {
        {METHOD_LOAD, 143, "Microsoft-Windows-DotNETRuntime", "", 1},
        {METHOD_UNLOAD, 144, "Microsoft-Windows-DotNETRuntime", "", 1},
        {METHOD_RUNDOWN, 144, "Microsoft-Windows-DotNETRuntimeRundown", "", 1},
        {MODULE_RUNDOWN, 154, "Microsoft-Windows-DotNETRuntimeRundown", "", 1},
        {THREAD_SAMPLE, 0, "Microsoft-DotNETCore-SampleProfiler", ""},
        {PROCESS_EXISTING, 0, "Universal.System", "ExistingProcess"},
        {PROCESS_CREATE, 1, "Universal.System", "ProcessCreate"},
        {PROCESS_MAPPING, 3, "Universal.System", "ProcessMapping"},
        {PROCESS_SYMBOL, 4, "Universal.System", "ProcessSymbol"},
        {CPU_SAMPLE, 9, "Universal.Events", "cpu"},
        {PROCESS_EXEC, 5, "Perfglass", "Exec"},
    };
    struct trace_builder builder = {
        stream_begin((struct stream_format){version, pointer_size, version > 3}, key), STREAM_PID,
        10};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        stream_add_type(&builder.stream, types[i]);
    return builder;
}

void trace_builder_deinit(struct trace_builder *builder)
{
    stream_deinit(&builder->stream);
    trace_free(builder->trace);
    stack_source_free(builder->source);
    arena_deinit(&builder->texts);
}

// Frees the payload. Each event has a stretch of its own, so its frames need not outlive the call.
static void event_add(struct trace_builder *builder, enum built_type type, byte_buffer *payload,
                      const uint64_t *frames, size_t depth)
{
    struct stream *stream = &builder->stream;
    bool has_rows = stream->format.version >= 6;
    stream_add_thread(stream, CAPTURE_THREAD, 0, 0, NULL);
    stream_add_thread(stream, EVENT_THREAD, builder->pid, builder->tid, NULL);
    struct stream_event event = {
        .type = type,
        .sequence = has_rows ? 1 : ++builder->sequence,
        .thread = has_rows ? EVENT_THREAD : builder->tid,
        .capture_thread = CAPTURE_THREAD,
        .ticks = STREAM_START_TICKS + llround(builder->ms * STREAM_TICKS_PER_MS),
        .frames = frames,
        .depth = depth,
        .payload = buffer_bytes(payload),
    };
    stream_add_events(stream, &event, 1);
    stream_add_sequence_point(stream, 1, 0, 0);
    buffer_deinit(payload);
}

void build_module(struct trace_builder *builder)
{
    byte_buffer out = {0};
    buffer_put_unsigned(&out, MODULE_ID, 8);
    put_repeated(&out, 1, 16);
    put_ascii_as_utf16z(&out, "/app/App.dll");
    put_repeated(&out, 0, 4);
    event_add(builder, MODULE_RUNDOWN, &out, NULL, 0);
}

void build_method(struct trace_builder *builder, enum built_type type, uint64_t start,
                  const char *type_name, const char *name)
{
    byte_buffer out = {0};
    const uint64_t numbers[] = {g_str_hash(name), MODULE_ID, start, BUILT_METHOD_BYTES};
    buffer_put(&out, BYTES_OF(numbers));
    put_repeated(&out, 0, 4);
    put_ascii_as_utf16z(&out, type_name);
    put_ascii_as_utf16z(&out, name);
    put_ascii_as_utf16z(&out, "instance void  ()");
    put_repeated(&out, 0, 2);
    event_add(builder, type, &out, NULL, 0);
}

void build_thread_sample(struct trace_builder *builder, enum built_sample_kind kind,
                         const uint64_t *frames, size_t depth)
{
    byte_buffer out = {0};
    buffer_put_unsigned(&out, kind, 4);
    event_add(builder, THREAD_SAMPLE, &out, frames, depth);
}

static void numbers_and_text_put(byte_buffer *out, const uint64_t *numbers, size_t count,
                                 const char *text)
{
    for (size_t i = 0; i < count; i++)
        buffer_put_varuint(out, numbers[i]);
    buffer_put_unsigned(out, strlen(text), 2);
    buffer_put(out, bytes_of_text(text));
}

void build_process(struct trace_builder *builder, enum built_type type, const char *name)
{
    byte_buffer out = {0};
    numbers_and_text_put(&out, &builder->pid, 1, name);
    numbers_and_text_put(&out, NULL, 0, "Unknown");
    event_add(builder, type, &out, NULL, 0);
}

void build_exec(struct trace_builder *builder)
{
    event_add(builder, PROCESS_EXEC, &(byte_buffer){0}, NULL, 0);
}

void build_mapping(struct trace_builder *builder, uint64_t id, uint64_t start, uint64_t end,
                   const char *path)
{
    byte_buffer out = {0};
    numbers_and_text_put(&out, (uint64_t[]){id, start, end, 0}, 4, path);
    buffer_put_varuint(&out, 0);
    event_add(builder, PROCESS_MAPPING, &out, NULL, 0);
}

void build_symbol(struct trace_builder *builder, uint64_t mapping, uint64_t start, uint64_t last,
                  const char *name)
{
    byte_buffer out = {0};
    numbers_and_text_put(&out, (uint64_t[]){g_str_hash(name), mapping, start, last}, 4, name);
    event_add(builder, PROCESS_SYMBOL, &out, NULL, 0);
}

void build_cpu_sample(struct trace_builder *builder, uint64_t weight, const uint64_t *frames,
                      size_t depth)
{
    byte_buffer out = {0};
    buffer_put_varuint(&out, weight);
    event_add(builder, CPU_SAMPLE, &out, frames, depth);
}

char *memory_file(struct bytes content, int *fd)
{
    *fd = memfd_create("trace", MFD_CLOEXEC);
    assert_int_equal(write(*fd, content.data, content.size), content.size);
    return g_strdup_printf("/proc/self/fd/%d", *fd);
}

bool trace_of_bytes(struct bytes content, struct trace **trace, GError **error)
{
    int fd;
    g_autofree char *path = memory_file(content, &fd);
    bool is_open = import_open(path, trace, error);
    close(fd);
    return is_open;
}

const struct stack_source *built_source(struct trace_builder *builder, const char *name)
{
    if (!builder->trace) {
        stream_end(&builder->stream);
        assert_true(trace_of_bytes(buffer_bytes(&builder->stream.out), &builder->trace, NULL));
    }
    g_clear_pointer(&builder->source, stack_source_free);
    const struct source_kind *kind = source_kinds;
    while (strcmp(kind->name, name) != 0)
        kind++;
    assert_true(kind->build(builder->trace, &(struct source_options){0}, &builder->source, NULL));
    const struct trace_damage *damage = &builder->trace->damage;
    assert_int_equal(damage->damaged_blocks + damage->damaged_events + damage->lost_events, 0);
    return builder->source;
}

const char *built_path(struct trace_builder *builder, stack_id stack)
{
    const struct stack_table *table = &builder->source->table;
    g_autoptr(GString) path = g_string_new(NULL);
    for (; stack != NO_ID; stack = table->stacks.items[stack].caller) {
        g_string_prepend(path, path->len > 0 ? ";" : "");
        g_string_prepend(path, table->names.items[stack_table_leaf_name(table, stack)].short_name);
    }
    return arena_text(&builder->texts, path->str);
}

const char *built_samples(struct trace_builder *builder, const char *source_name)
{
    const struct stack_source *source = built_source(builder, source_name);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < source->samples.count; i++) {
        const struct sample *sample = &source->samples.items[i];
        g_string_append_printf(text, "%s%s=%g", i > 0 ? " " : "",
                               built_path(builder, sample->stack), sample->metric);
    }
    return arena_text(&builder->texts, text->str);
}
