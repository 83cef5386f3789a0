// Memory that is freed all at once. A zeroed arena is empty. Allocations never move.
#pragma once

#include "base/bytes.h"

#include <glib.h>

struct arena {
    struct arena_chunk *chunks;
    uint8_t *next;
    size_t left;
    size_t size_bytes; // of its chunks
};

void arena_deinit(struct arena *arena);

// Zeroed, and aligned to 8 bytes.
void *arena_alloc(struct arena *arena, size_t count, size_t item_size) G_GNUC_MALLOC;
#define arena_new(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

struct bytes arena_copy(struct arena *arena, struct bytes bytes);
char *arena_text(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
