// Reads NetTrace 4 to 6 and NetPerf 3 from bytes as they come, out of a file or a socket.
//
// Only an unreadable start is an error. After that, damage is reported to the sink and reading goes
// on at the next whole block.
#pragma once

#include "base/error.h"
#include "formats/nettrace/records.h"

// An event with its references resolved. Only metadata outlives the call.
struct nettrace_delivery {
    struct nettrace_event event;
    struct nettrace_metadata *metadata;
    struct nettrace_thread *thread;
    uint32_t *stack_memo; // for the sink, shared by events with this stack; NO_ID at first
};

// Metadata lives as long as the reader. A thread that has ended may be forgotten.
struct nettrace_sink {
    void (*header)(void *state, const struct nettrace_header *header);
    void (*metadata)(void *state, struct nettrace_metadata *metadata);
    void (*thread)(void *state, struct nettrace_thread *thread); // at its first event; may be NULL
    void (*event)(void *state, const struct nettrace_delivery *delivery);
    void *state;
};

struct nettrace_progress {
    uint64_t offset;
    bool has_header;
    bool has_ended; // at the mark that a writer leaves when it finishes
    int64_t last_ticks;
    int64_t settled_ticks; // the writer has promised that no older event follows
    uint64_t lost_events;  // by the gaps in sequence numbers
    uint64_t damaged_events;
    uint64_t damaged_blocks;
    uint64_t first_damage_offset;
};

struct nettrace_reader *nettrace_reader_new(struct nettrace_sink sink);
void nettrace_reader_free(struct nettrace_reader *reader);

// Room for the stream's next `size` bytes, valid until the next call.
uint8_t *nettrace_reader_room(struct nettrace_reader *reader, size_t size);

// Takes `size` bytes from that room, and reads the blocks that are now whole. A size of 0 says that
// the stream has ended.
bool nettrace_reader_take(struct nettrace_reader *reader, size_t size, GError **error);

const struct nettrace_progress *nettrace_reader_progress(const struct nettrace_reader *reader);
