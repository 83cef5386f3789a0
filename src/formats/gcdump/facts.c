// The part of a .gcdump that follows its graph.
#include "formats/gcdump/log.h"
#include "formats/gcdump/reader.h"

#include <inttypes.h>

enum {
    WRAPPER_BYTES = 40,          // of a COM object, for the runtime
    CALLABLE_WRAPPER_BYTES = 32, // of a managed object, for COM
    INTERFACE_BYTES = 33,
    MODULE_BYTES = 16,
};

#define MULTIPLIER_LIMIT 1e12

static void addresses_read(struct gcdump_stream *in, const struct gcdump *dump, uint32_t node_count,
                           gcdump_addresses *addresses)
{
    in->section = "the addresses";
    uint64_t count = gcdump_stream_unsigned(in, dump->has_wide_counts ? 8 : 4);
    if (count != node_count)
        gcdump_stream_reject(in, "there are %" PRIu64 " for %u nodes", count, node_count);
    g_auto(byte_buffer) bytes = {0};
    if (addresses)
        bytes = gcdump_stream_bytes(in, node_count * sizeof(uint64_t));
    else
        gcdump_stream_skip(in, node_count * sizeof(uint64_t));
    if (addresses && !in->problem)
        *addresses = (gcdump_addresses){(uint64_t *)g_steal_pointer(&bytes.items), count, count};
    gcdump_object_end(in);
}

// A segment holds the generations from the oldest to the youngest, and says where each ends. Those
// that it lacks end no later than the one before.
static void segment_read(struct gcdump_stream *in, struct gcdump *dump, uint32_t version)
{
    uint64_t start = gcdump_stream_unsigned(in, 8);
    uint64_t end = gcdump_stream_unsigned(in, 8);
    uint64_t ends[GCDUMP_GENERATIONS] = {0};
    for (unsigned i = 0; i < GCDUMP_GENERATIONS - (version == 0); i++)
        ends[i] = gcdump_stream_unsigned(in, 8);
    gcdump_object_end(in);
    for (unsigned generation = GCDUMP_GENERATIONS; generation-- > 0;) {
        struct gcdump_range range = {start, MIN(ends[generation], end), generation};
        if (range.start < range.end) {
            vector_push(&dump->ranges, range);
            start = range.end;
        }
    }
}

static void segments_read(struct gcdump_stream *in, struct gcdump *dump)
{
    in->section = "the generations";
    struct gcdump_class class = {"GCHeapDumpSegment"};
    for (uint32_t left = gcdump_stream_count(in); left > 0 && !in->problem; left--) {
        if (gcdump_object_begin(in, &class))
            segment_read(in, dump, class.version);
    }
    if (in->problem)
        dump->ranges.count = 0;
}

static const char *time_read(struct gcdump_stream *in, struct arena *arena)
{
    int64_t ticks = (int64_t)gcdump_stream_unsigned(in, 8);
    g_autoptr(GDateTime) time =
        ticks > GCDUMP_UNIX_EPOCH_TICKS
            ? g_date_time_new_from_unix_utc((ticks - GCDUMP_UNIX_EPOCH_TICKS) /
                                            GCDUMP_TICKS_PER_SECOND)
            : NULL;
    g_autofree char *text = time ? g_date_time_format(time, "%Y-%m-%dT%H:%M:%S") : NULL;
    return text ? arena_text(arena, text) : NULL;
}

static void process_read(struct gcdump_stream *in, struct gcdump *dump)
{
    in->section = "the description of the process";
    const char *log = gcdump_stream_text(in, &dump->arena);
    dump->taken_at = time_read(in, &dump->arena);
    gcdump_log_parse(dump, log);
    dump->machine_name = gcdump_stream_text(in, &dump->arena);
    dump->process_name = gcdump_stream_text(in, &dump->arena);
    dump->pid = gcdump_stream_count(in);
    gcdump_stream_skip(in, 16); // its committed memory and working set
}

static void multipliers_read(struct gcdump_stream *in, struct gcdump *dump)
{
    in->section = "the multipliers";
    uint32_t count = gcdump_stream_count(in);
    if (count > dump->types.count)
        gcdump_stream_reject(in, "there are %u for %zu types", count, dump->types.count);
    for (uint32_t i = 0; i < count && !in->problem; i++) {
        float multiplier = gcdump_stream_float(in);
        if (!(multiplier > 0 && multiplier < MULTIPLIER_LIMIT))
            gcdump_stream_reject(in, "one is %g", multiplier);
        dump->types.items[i].multiplier = multiplier;
    }
    if (!in->problem) {
        dump->is_sampled = count > 0;
        dump->knows_sampling = true;
        return;
    }
    for (size_t i = 0; i < dump->types.count; i++)
        dump->types.items[i].multiplier = 1;
}

static void interop_skip(struct gcdump_stream *in, struct arena *arena)
{
    in->section = "the COM objects";
    gcdump_stream_skip(in, 4); // where they end
    if (!gcdump_object_begin(in, &(struct gcdump_class){"InteropInfo"}))
        return;
    if (gcdump_stream_count(in) > 0) {
        uint64_t size = (uint64_t)gcdump_stream_count(in) * WRAPPER_BYTES;
        size += (uint64_t)gcdump_stream_count(in) * CALLABLE_WRAPPER_BYTES;
        size += (uint64_t)gcdump_stream_count(in) * INTERFACE_BYTES;
        uint32_t modules = gcdump_stream_count(in);
        gcdump_stream_skip(in, size);
        for (; modules > 0 && !in->problem; modules--) {
            gcdump_stream_skip(in, MODULE_BYTES);
            gcdump_stream_text(in, arena);
        }
    }
    gcdump_object_end(in);
}

static void facts_read(struct gcdump_stream *in, struct gcdump *dump)
{
    in->section = "the facts that follow the graph";
    if (dump->version == 8)
        gcdump_stream_reject(in, "their layout in version 8 is not known");
    gcdump_stream_skip(in, 1); // whether pointers have 64 bits
    dump->mean_count_multiplier = gcdump_stream_float(in);
    dump->mean_size_multiplier = gcdump_stream_float(in);
    dump->knows_sampling = dump->mean_count_multiplier == 1 && dump->mean_size_multiplier == 1;
    if (gcdump_object_begin(in, &(struct gcdump_class){"JSHeapInfo"}))
        gcdump_object_end(in);
    if (gcdump_object_begin(in, &(struct gcdump_class){"DotNetHeapInfo"})) {
        gcdump_stream_skip(in, 8); // the size of all segments
        segments_read(in, dump);
        gcdump_object_end(in);
    }
    process_read(in, dump);
    multipliers_read(in, dump);
    if (gcdump_stream_take(in, GCDUMP_TAG_REGION))
        interop_skip(in, &dump->arena);
    if (gcdump_stream_take(in, GCDUMP_TAG_TEXT))
        dump->tool = gcdump_stream_text(in, &dump->arena);
}

// Before version 8 there was no sampling, but a dump might stop at a number of objects.
static void old_facts_read(struct gcdump_stream *in, struct gcdump *dump)
{
    in->section = "the facts that follow the graph";
    gcdump_stream_skip(in, 24); // the size of all segments, and of what was dumped
    if (gcdump_stream_unsigned(in, 1) == 0 && !in->problem)
        dump->partial_cause = "the tool that took it did not keep every object";
    if (dump->version >= 5)
        process_read(in, dump);
    if (dump->version >= 6)
        segments_read(in, dump);
    if (dump->version >= 7)
        gcdump_stream_skip(in, 1); // whether pointers have 64 bits
}

void gcdump_read_facts(struct gcdump_stream *in, struct gcdump *dump, uint32_t node_count,
                       gcdump_addresses *addresses)
{
    dump->knows_sampling = dump->version < 8;
    addresses_read(in, dump, node_count, addresses);
    if (dump->version < 8)
        old_facts_read(in, dump);
    else
        facts_read(in, dump);

    // The file's object and the list of objects end. A table of offsets and two more follow.
    in->section = "its last bytes";
    gcdump_object_end(in);
    gcdump_object_end(in);
    gcdump_stream_skip(in, (gcdump_stream_count(in) + 2ULL) * 4);
}
