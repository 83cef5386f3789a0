// What the reader makes of a stream, as one line of text for each event, and seeded streams with
// the lines that they should give.
#pragma once

#include "builders/stream_builder.h"
#include "formats/nettrace/reader.h"

// "facts|stack|activity": the last two are empty where the event has none.
char *event_line(uint32_t event_id, uint64_t pid, uint64_t tid, const struct nettrace_event *event);

typedef struct reading {
    struct nettrace_reader *reader;
    struct nettrace_header header;
    struct nettrace_progress progress;
    GPtrArray *lines, *metadata;
    GError *error;
} reading;

// Feeds the reader pieces of seeded sizes up to `piece_limit`.
void reading_init(struct reading *reading, struct bytes stream, size_t piece_limit);
void reading_deinit(struct reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reading, reading_deinit)

// The reading holds just the first `count` of the lines.
void assert_lines(const struct reading *reading, const GPtrArray *lines, size_t count);

enum {
    FORMAT_COUNT = 10
};
extern const struct stream_format formats[FORMAT_COUNT];

// Appends to `lines`. Each event block is followed by a sequence point, or not, at random.
struct stream seeded_stream(struct stream_format format, uint32_t seed, unsigned event_blocks,
                            GPtrArray *lines);
