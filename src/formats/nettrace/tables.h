// What a reader remembers between blocks: the metadata, threads, stacks and labels that events
// refer to. Private to the reader.
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/intern.h"
#include "formats/nettrace/reader.h"

struct nettrace_stack {
    size_t offset; // in `stack_bytes`
    uint32_t size;
    uint32_t memo;
};

enum {
    NETTRACE_QUICK_METADATA = 1024
};

struct nettrace_tables {
    struct nettrace_sink sink;
    struct nettrace_header header;
    struct nettrace_progress progress;
    struct arena arena;

    VECTOR(struct nettrace_metadata *) metadata;
    struct id_map metadata_by_id;
    struct nettrace_metadata *quick_metadata[NETTRACE_QUICK_METADATA]; // the same, for small ids

    VECTOR(struct nettrace_thread *) threads;
    struct id_map thread_by_key;
    VECTOR(struct nettrace_thread *) spare_threads;

    // These last until the next sequence point.
    VECTOR(struct nettrace_stack) stacks;
    struct id_map stack_by_id;
    byte_buffer stack_bytes;
    VECTOR(struct nettrace_activity) activities;
    struct id_map activity_by_id;
};

void nettrace_tables_deinit(struct nettrace_tables *tables);

// The labels too.
void nettrace_tables_forget_stacks(struct nettrace_tables *tables);

// Each is false if its block is damaged.
bool nettrace_tables_add_metadata(struct nettrace_tables *tables, struct bytes row);
bool nettrace_tables_read_metadata(struct nettrace_tables *tables, struct cursor in);
bool nettrace_tables_read_threads(struct nettrace_tables *tables, struct cursor in);
bool nettrace_tables_read_removed_threads(struct nettrace_tables *tables, struct cursor in);
bool nettrace_tables_read_stacks(struct nettrace_tables *tables, struct cursor in);
bool nettrace_tables_read_labels(struct nettrace_tables *tables, struct cursor in);
bool nettrace_tables_read_sequence_point(struct nettrace_tables *tables, struct cursor in);

// Also the metadata blocks of versions 4 and 5, which are made of events.
bool nettrace_tables_read_events(struct nettrace_tables *tables, struct cursor in);

// The thread with this index (version 6) or OS id (before); one that was not declared is made up.
struct nettrace_thread *nettrace_tables_add_thread(struct nettrace_tables *tables, uint64_t key);

static inline struct nettrace_thread *nettrace_tables_thread(struct nettrace_tables *tables,
                                                             uint64_t key)
{
    uint32_t index = id_map_get(&tables->thread_by_key, key);
    return index != NO_ID ? tables->threads.items[index] : nettrace_tables_add_thread(tables, key);
}

static inline struct nettrace_metadata *nettrace_tables_metadata(struct nettrace_tables *tables,
                                                                 uint32_t id)
{
    if (id < NETTRACE_QUICK_METADATA)
        return tables->quick_metadata[id];
    uint32_t index = id_map_get(&tables->metadata_by_id, id);
    return index != NO_ID ? tables->metadata.items[index] : NULL;
}

// Notes that the thread has tried to log this many events. Numbers wrap around. A step back is a
// new thread with a dead one's id; so is a step to the start, before version 6 declared threads.
static inline void nettrace_tables_reach_sequence(struct nettrace_tables *tables,
                                                  struct nettrace_thread *thread, uint32_t sequence)
{
    int32_t gap = (int32_t)(sequence - thread->sequence);
    if (G_UNLIKELY(gap > 0) && (sequence != 0 || tables->header.version >= 6)) {
        tables->progress.lost_events += gap;
        thread->sequence = sequence;
    }
}
