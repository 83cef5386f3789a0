// The flight recorder's file, in which the newest segments overwrite the oldest. Between any two
// writes it is a NetTrace file whose header says how to read it in order, so nothing has to repair
// it after a kill: see docs/recording-format.md.
#pragma once

#include "base/buffer.h"
#include "record/output/file_header.h"
#include "record/output/output_file.h"

struct ring {
    struct output_file *file;
    struct file_header header;
    uint64_t size_bytes;

    // A lap has this many slots, and a segment ends at about the end of one.
    uint32_t slot_count, slot;
    uint64_t slot_bytes;

    struct ring_layout layout;
    VECTOR(struct ring_segment) segments; // that the file holds, oldest first
    uint64_t header_bytes, trailer_offset, written_bytes;
    byte_buffer scratch;
};

// The first segment begins at the header's start. Nothing is written yet.
void ring_init(struct ring *ring, struct output_file *file, const struct file_header *header,
               uint64_t size_bytes, uint64_t segment_limit_bytes);
void ring_deinit(struct ring *ring);

// The size that the current segment should keep to. The file grows by what the lap's last one
// takes beyond it.
uint64_t ring_segment_limit(const struct ring *ring);

uint64_t ring_kept_bytes(const struct ring *ring);

// Whether the file has grown past the 10% that is promised.
bool ring_is_oversized(const struct ring *ring);

// Whether another segment would leave less than about two thirds of the ring to what came before
// this time.
bool ring_would_crowd_out(const struct ring *ring, int64_t time_ns);

// A segment must begin by making readers forget all before it.
bool ring_begin_segment(struct ring *ring, int64_t time_ns, GError **error);

// Adds whole blocks, a few megabytes at most. After a failure the file still opens, and nothing
// more may be written.
bool ring_append(struct ring *ring, struct bytes blocks, GError **error);

// Replaces the file with a plain one in time order. On failure the ring is as it was.
bool ring_unroll(struct ring *ring, GError **error);
