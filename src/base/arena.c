#include "base/arena.h"

enum {
    CHUNK_BYTES = 64 << 10,
    ALIGNMENT = 8
};

struct arena_chunk {
    struct arena_chunk *previous;
    uint8_t data[];
};

void arena_deinit(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        g_free(chunk);
    }
    *arena = (struct arena){0};
}

static uint8_t *arena_add_chunk(struct arena *arena, size_t size)
{
    struct arena_chunk *chunk = g_malloc0(sizeof *chunk + size);
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    arena->size_bytes += size;
    return chunk->data;
}

void *arena_alloc(struct arena *arena, size_t count, size_t item_size)
{
    size_t size = 0;
    if (!g_size_checked_mul(&size, count, item_size) || size > G_MAXSSIZE)
        g_error("cannot allocate %zu items of %zu bytes", count, item_size);
    size = (MAX(size, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > CHUNK_BYTES / 4)
        return arena_add_chunk(arena, size);
    if (size > arena->left) {
        arena->next = arena_add_chunk(arena, CHUNK_BYTES);
        arena->left = CHUNK_BYTES;
    }
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

struct bytes arena_copy(struct arena *arena, struct bytes bytes)
{
    uint8_t *copy = arena_alloc(arena, bytes.size, 1);
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    return (struct bytes){copy, bytes.size};
}

char *arena_text(struct arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(arena_alloc(arena, size, 1), text, size);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_text(arena, text);
}
