#include "record/output/ring.h"

#include "formats/nettrace/writer.h"

// Each segment repeats its names, so they are as few as the promise about size allows: the file
// takes half a slot more than was asked, and holds up to a slot less than it takes.
enum {
    FEWEST_SLOTS = 10,
    USUAL_SLOTS = 32,
    SMALLEST_CHOSEN_BYTES = 128000,
    AMPLE_SLOT_BYTES = 2000000,
    LARGEST_SLOT_BYTES = 12000000, // one filler block has to cover a segment
};

enum {
    WORD = NETTRACE_BLOCK_HEADER_BYTES
};

struct ring_segment {
    uint64_t lap, offset;
    uint64_t bytes_before; // in the whole recording
    struct moment start;
};

static void header_put(struct ring *ring, const struct ring_layout *layout)
{
    struct arena arena = {0};
    struct nettrace_header header = file_header_describe(&ring->header, layout, &arena);
    nettrace_start_write(&ring->scratch, &header);
    arena_deinit(&arena);
}

static void segment_add(struct ring *ring, struct moment start)
{
    vector_push(&ring->segments, (struct ring_segment){ring->layout.lap, ring->layout.newer_end,
                                                       ring->written_bytes, start});
}

void ring_init(struct ring *ring, struct output_file *file, const struct file_header *header,
               uint64_t size_bytes, uint64_t segment_limit_bytes)
{
    uint64_t slot_bytes = CLAMP(size_bytes / USUAL_SLOTS, AMPLE_SLOT_BYTES, LARGEST_SLOT_BYTES);
    slot_bytes = CLAMP(segment_limit_bytes, SMALLEST_CHOSEN_BYTES, slot_bytes);
    uint32_t slot_count = (uint32_t)MAX((size_bytes + slot_bytes - 1) / slot_bytes, FEWEST_SLOTS);
    *ring = (struct ring){file, *header, size_bytes, slot_count,
                          .slot_bytes = 2 * size_bytes / (2 * slot_count - 1)};
    header_put(ring, &ring->layout);
    ring->layout.newer_end = ring->header_bytes = ring->scratch.count;
    g_assert(ring->header_bytes <= NETTRACE_RING_HEADER_LIMIT);
    segment_add(ring, header->start);
}

void ring_deinit(struct ring *ring)
{
    vector_deinit(&ring->segments);
    vector_deinit(&ring->scratch);
}

uint64_t ring_segment_limit(const struct ring *ring)
{
    return (ring->slot + 1) * ring->slot_bytes -
           ring->segments.items[ring->segments.count - 1].offset;
}

uint64_t ring_kept_bytes(const struct ring *ring)
{
    return ring->header_bytes + ring->written_bytes - ring->header.dropped_bytes;
}

bool ring_is_oversized(const struct ring *ring)
{
    return ring->trailer_offset + ring_trailer_bytes(ring->header_bytes) >
           ring->size_bytes + ring->size_bytes / 10;
}

static uint32_t slot_next(const struct ring *ring)
{
    return (uint32_t)MAX(ring->slot + 1, ring->layout.newer_end / ring->slot_bytes);
}

bool ring_would_crowd_out(const struct ring *ring, int64_t time_ns)
{
    if (ring->layout.lap == 0 && slot_next(ring) < ring->slot_count)
        return false;
    for (size_t i = 0; i < ring->segments.count; i++) {
        const struct ring_segment *segment = &ring->segments.items[i];
        if (segment->start.time_ns >= time_ns)
            return ring->written_bytes - segment->bytes_before + ring->slot_bytes >=
                   ring->size_bytes / 3;
    }
    return false;
}

// One write within the file's first page, which a kill does not divide.
static bool header_write(struct ring *ring, GError **error)
{
    ring->scratch.count = 0;
    header_put(ring, &ring->layout);
    return output_file_write(ring->file, buffer_bytes(&ring->scratch), 0, error);
}

static uint32_t filler_of(uint64_t body_bytes)
{
    g_assert(body_bytes < NETTRACE_BLOCK_LIMIT);
    return (uint32_t)NETTRACE_RING_FILLER << 24 | (uint32_t)body_bytes;
}

static bool trailer_write(struct ring *ring, GError **error)
{
    ring->scratch.count = 0;
    buffer_put_unsigned(&ring->scratch, filler_of(ring->header_bytes), WORD);
    header_put(ring, &ring->layout);
    buffer_put(&ring->scratch, NETTRACE_END_BLOCK);
    return output_file_write(ring->file, buffer_bytes(&ring->scratch), ring->trailer_offset, error);
}

static bool has_older(const struct ring *ring)
{
    return ring->layout.older_start < ring->layout.older_end;
}

// Of the unused bytes after the newest block, which one filler covers.
static uint64_t gap_end(const struct ring *ring)
{
    return has_older(ring) ? ring->layout.older_start : ring->trailer_offset;
}

static bool gap_write(struct ring *ring, uint64_t start, GError **error)
{
    uint32_t filler = filler_of(gap_end(ring) - start - WORD);
    return output_file_write(ring->file, BYTES_OF(filler), start, error);
}

static void oldest_drop(struct ring *ring)
{
    struct ring_segment *oldest = ring->segments.items;
    memmove(oldest, oldest + 1, --ring->segments.count * sizeof *oldest);
    struct ring_layout *layout = &ring->layout;
    layout->older_start = oldest->lap < layout->lap ? oldest->offset : layout->older_end;
    ring->header.dropped_ns += oldest->start.time_ns - ring->header.start.time_ns;
    ring->header.dropped_bytes = oldest->bytes_before;
    ring->header.start = oldest->start;
}

// Both headers give up a segment before any of its bytes changes.
static bool gap_widen(struct ring *ring, uint64_t end, GError **error)
{
    if (gap_end(ring) >= end)
        return true;
    while (has_older(ring) && ring->layout.older_start < end)
        oldest_drop(ring);
    // The old end block has to stand until the filler covers it.
    if (gap_end(ring) < end)
        ring->trailer_offset =
            MAX(end, ring->trailer_offset + ring_trailer_bytes(ring->header_bytes));
    return trailer_write(ring, error) && header_write(ring, error) &&
           gap_write(ring, ring->layout.newer_end, error);
}

bool ring_begin_segment(struct ring *ring, int64_t time_ns, GError **error)
{
    uint32_t slot = slot_next(ring);
    bool is_lap_over = slot >= ring->slot_count;
    // It is listed first, since the window may come to start with it.
    segment_add(ring, moment_at(time_ns));
    ring->slot = is_lap_over ? 0 : slot;
    if (!is_lap_over)
        return true;
    if (!gap_widen(ring, ring->trailer_offset, error))
        return false;
    ring->layout = (struct ring_layout){ring->layout.lap + 1, ring->header_bytes,
                                        ring->layout.newer_end, ring->header_bytes};
    struct ring_segment *begun = &ring->segments.items[ring->segments.count - 1];
    begun->lap = ring->layout.lap;
    begun->offset = ring->header_bytes;
    return true;
}

bool ring_append(struct ring *ring, struct bytes blocks, GError **error)
{
    if (blocks.size == 0)
        return true;
    // The blocks are laid inside the filler, whose own first word they replace last.
    uint64_t start = ring->layout.newer_end, end = start + blocks.size;
    if (!gap_widen(ring, end + WORD, error) ||
        !output_file_write(ring->file, (struct bytes){blocks.data + WORD, blocks.size - WORD},
                           start + WORD, error) ||
        !gap_write(ring, end, error) ||
        !output_file_write(ring->file, (struct bytes){blocks.data, WORD}, start, error))
        return false;
    ring->layout.newer_end = end;
    ring->written_bytes += blocks.size;
    return header_write(ring, error);
}

bool ring_unroll(struct ring *ring, GError **error)
{
    ring->scratch.count = 0;
    header_put(ring, NULL);
    const struct file_part parts[] = {
        {ring->layout.older_start, ring->layout.older_end},
        {ring->header_bytes, ring->layout.newer_end},
    };
    return output_file_rebuild(ring->file, buffer_bytes(&ring->scratch), parts, G_N_ELEMENTS(parts),
                               error);
}
