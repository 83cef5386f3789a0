#include "formats/gcdump/writer.h"

#include "formats/gcdump/log.h"

enum {
    OLDEST_READER = 8
};

struct writer {
    FILE *file;
    byte_buffer pending;
    uint64_t written_bytes;
    bool has_failed; // and errno says why
};

static void put(struct writer *out, uint64_t value, size_t size)
{
    buffer_put_unsigned(&out->pending, value, size);
}

static void file_put(struct writer *out, struct bytes bytes)
{
    if (!out->has_failed && bytes.size > 0)
        out->has_failed = fwrite(bytes.data, 1, bytes.size, out->file) != bytes.size;
    out->written_bytes += bytes.size;
}

static void pending_write(struct writer *out)
{
    file_put(out, buffer_bytes(&out->pending));
    out->pending.count = 0;
}

// With its count. NULL stands for zeros.
static void array_put(struct writer *out, const void *items, size_t count, size_t item_size)
{
    put(out, count, 4);
    if (!items)
        vector_extend_to(&out->pending, out->pending.count + count * item_size);
    pending_write(out);
    if (items)
        file_put(out, (struct bytes){items, count * item_size});
}

static void float_put(struct writer *out, float value)
{
    buffer_put(&out->pending, BYTES_OF(value));
}

static void text_put(struct writer *out, const char *text)
{
    if (!text) {
        put(out, UINT32_MAX, 4);
        return;
    }
    g_auto(byte_buffer) units = {0};
    buffer_put_utf16z(&units, text);
    put(out, units.count / 2 - 1, 4);
    struct cursor in = cursor_over(buffer_bytes(&units));
    for (uint16_t unit; (unit = cursor_u16(&in)) != 0;) {
        char encoded[6];
        size_t size = (size_t)g_unichar_to_utf8(unit, encoded);
        buffer_put(&out->pending, (struct bytes){(const uint8_t *)encoded, size});
    }
}

// Every object describes its class anew: a reference to an earlier description would be a 32-bit
// offset into the file.
static void object_begin(struct writer *out, const char *class, uint32_t version,
                         uint32_t oldest_reader)
{
    put(out, GCDUMP_TAG_BEGIN, 1);
    put(out, GCDUMP_TAG_BEGIN, 1);
    put(out, GCDUMP_TAG_NULL, 1);
    put(out, version, 4);
    put(out, oldest_reader, 4);
    text_put(out, class);
    put(out, GCDUMP_TAG_END, 1);
}

static void graph_put(struct writer *out, const struct gcdump *dump, const uint64_t *addresses)
{
    object_begin(out, "Graphs.MemoryGraph", 1, 0);
    put(out, dump->total_bytes, 8);
    put(out, dump->top, 4);
    put(out, dump->types.count, 4);
    for (size_t i = 0; i < dump->types.count; i++) {
        text_put(out, dump->types.items[i].name);
        put(out, (uint32_t)dump->types.items[i].size, 4);
        text_put(out, dump->types.items[i].module);
    }
    array_put(out, dump->offsets.items, dump->offsets.count, sizeof(uint32_t));
    array_put(out, dump->nodes.items, dump->nodes.count, 1);
    array_put(out, addresses, dump->offsets.count, sizeof *addresses);
    put(out, GCDUMP_TAG_BYTE, 1);
    put(out, true, 1); // pointers have 64 bits
    put(out, GCDUMP_TAG_END, 1);
}

static void ranges_put(struct writer *out, const struct gcdump *dump)
{
    if (dump->ranges.count == 0) {
        put(out, GCDUMP_TAG_NULL, 1);
        return;
    }
    uint64_t size = 0;
    for (size_t i = 0; i < dump->ranges.count; i++)
        size += dump->ranges.items[i].end - dump->ranges.items[i].start;
    object_begin(out, "DotNetHeapInfo", 0, 0);
    put(out, size, 8);
    put(out, dump->ranges.count, 4);
    for (size_t i = 0; i < dump->ranges.count; i++) {
        const struct gcdump_range *range = &dump->ranges.items[i];
        object_begin(out, "GCHeapDumpSegment", 1, 1);
        put(out, range->start, 8);
        put(out, range->end, 8);
        for (unsigned generation = 0; generation < GCDUMP_GENERATIONS; generation++)
            put(out, generation <= range->generation ? range->end : range->start, 8);
        put(out, GCDUMP_TAG_END, 1);
    }
    put(out, GCDUMP_TAG_END, 1);
}

static void process_put(struct writer *out, const struct gcdump *dump)
{
    g_autofree char *log = gcdump_log_compose(dump);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(dump->taken_at ?: "", utc);
    text_put(out, log);
    put(out,
        time ? GCDUMP_UNIX_EPOCH_TICKS + g_date_time_to_unix(time) * GCDUMP_TICKS_PER_SECOND : 0,
        8);
    text_put(out, dump->machine_name);
    text_put(out, dump->process_name);
    put(out, dump->pid, 4);
    put(out, 0, 8); // its committed memory
    put(out, 0, 8); // its working set
}

static void facts_put(struct writer *out, const struct gcdump *dump)
{
    put(out, true, 1); // pointers have 64 bits
    float_put(out, dump->mean_count_multiplier);
    float_put(out, dump->mean_size_multiplier);
    put(out, GCDUMP_TAG_NULL, 1); // there is no JavaScript heap
    ranges_put(out, dump);
    process_put(out, dump);
    size_t multipliers = dump->is_sampled ? dump->types.count : 0;
    put(out, multipliers, 4);
    for (size_t i = 0; i < multipliers; i++)
        float_put(out, dump->types.items[i].multiplier);
    put(out, GCDUMP_TAG_TEXT, 1);
    text_put(out, dump->tool);
}

bool gcdump_write(const struct gcdump *dump, const uint64_t *addresses, FILE *out, GError **error)
{
    struct writer writer = {out};
    text_put(&writer, GCDUMP_SIGNATURE);
    object_begin(&writer, "GCHeapDump", GCDUMP_VERSION, OLDEST_READER);
    graph_put(&writer, dump, addresses);
    facts_put(&writer, dump);
    put(&writer, GCDUMP_TAG_END, 1);
    put(&writer, GCDUMP_TAG_END, 1);

    // An empty table of forward references, its offset, and the offset of that.
    uint64_t table_offset = writer.written_bytes + writer.pending.count;
    put(&writer, 0, 4);
    put(&writer, table_offset, 4);
    put(&writer, table_offset + 4, 4);
    pending_write(&writer);
    bool is_written =
        (!writer.has_failed && fflush(out) == 0) || fail_errno(error, "cannot write the snapshot");
    vector_deinit(&writer.pending);
    return is_written;
}
