// A live session's NetTrace stream, fed to a heap walk as it comes.
#pragma once

#include "analysis/heap/heap_walk.h"
#include "formats/nettrace/reader.h"

typedef struct walk_stream {
    struct heap_walk *walk;
    struct nettrace_reader *reader;
    struct nettrace_header header;
    struct arena arena;
} walk_stream;

struct walk_stream *walk_stream_new(void);
void walk_stream_free(struct walk_stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(walk_stream, walk_stream_free)

bool walk_stream_take(struct walk_stream *stream, struct bytes bytes, GError **error);

// Those that the runtime dropped, or that made no sense.
uint64_t walk_stream_lost_events(const struct walk_stream *stream);
