// Writes NetTrace 6 into memory, for the caller to store.
//
// Events are given in time order and all count as captured by one thread, which is the simplest
// stream that PerfView reads without sorting. Ids count from 1 and last until the next segment.
#pragma once

#include "base/buffer.h"
#include "formats/nettrace/records.h"

// The four bytes that end a stream.
#define NETTRACE_END_BLOCK ((struct bytes){(const uint8_t *)"\0\0\0", 4})

// The most that PerfView reads as one payload or stack: it keeps their sizes in 16 bits.
enum {
    NETTRACE_PART_LIMIT = 65000
};

// What precedes a stream's other blocks. A writer's first flush begins with it.
void nettrace_start_write(byte_buffer *out, const struct nettrace_header *header);

struct nettrace_writer *nettrace_writer_new(const struct nettrace_header *header);
void nettrace_writer_free(struct nettrace_writer *writer);

uint32_t nettrace_writer_add_metadata(struct nettrace_writer *writer,
                                      const struct nettrace_metadata *metadata);
uint32_t nettrace_writer_add_thread(struct nettrace_writer *writer, uint64_t pid, uint64_t tid,
                                    const char *name);
void nettrace_writer_add_event(struct nettrace_writer *writer, uint32_t metadata, uint32_t thread,
                               const struct nettrace_event *event);

// Leaves a gap in the sequence numbers, which readers count as lost events.
void nettrace_writer_add_lost(struct nettrace_writer *writer, uint64_t count);

// Makes readers forget everything, so that what follows can be read without what came before.
// Flush first: the segment is then all that later flushes give.
void nettrace_writer_begin_segment(struct nettrace_writer *writer);

// What a flush would give now, but for a few block headers.
size_t nettrace_writer_pending_bytes(const struct nettrace_writer *writer);

// Whole blocks with all that was added since the last call. Valid until the writer is next used.
struct bytes nettrace_writer_flush(struct nettrace_writer *writer);
