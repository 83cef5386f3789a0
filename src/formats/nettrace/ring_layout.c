#include "formats/nettrace/ring_layout.h"

#include "base/id_map.h"
#include "formats/nettrace/framing.h"
#include "formats/nettrace/metadata.h"

#include <inttypes.h>

#define NUMBER "%011" PRIx64 " "

const char *ring_layout_spell(struct ring_layout layout, int64_t start_ticks, struct arena *arena)
{
    // The check shows a header that was read while it was being written.
    uint64_t numbers[] = {layout.lap, layout.older_start, layout.older_end, layout.newer_end};
    uint64_t check = start_ticks;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        check = id_map_hash(check) + numbers[i];
    return arena_printf(arena, NUMBER NUMBER NUMBER NUMBER "%016" PRIx64, numbers[0], numbers[1],
                        numbers[2], numbers[3], check);
}

bool ring_layout_is_announced(struct bytes start)
{
    return nettrace_recognise(start) &&
           memmem(start.data, start.size, NETTRACE_KEY_RING, strlen(NETTRACE_KEY_RING));
}

static bool value_read(const char *value, int64_t start_ticks, struct arena *arena,
                       struct ring_layout *layout)
{
    uint64_t *numbers[] = {&layout->lap, &layout->older_start, &layout->older_end,
                           &layout->newer_end};
    char *rest = (char *)value;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = g_ascii_strtoull(rest, &rest, 16);
    return strcmp(value, ring_layout_spell(*layout, start_ticks, arena)) == 0;
}

bool ring_layout_read(struct bytes start, struct ring_layout *layout, size_t *header_bytes)
{
    struct nettrace_header header = {0};
    struct nettrace_block block;
    size_t size;
    if (nettrace_frame_start(start, &header.version, &size) != FRAME_WHOLE ||
        nettrace_frame_block(header.version, (struct bytes){start.data + size, start.size - size},
                             size, &block) != FRAME_WHOLE)
        return false;
    *header_bytes = size + block.size;

    struct arena arena = {0};
    bool is_read = nettrace_header_read(block.body, &arena, &header), is_found = false;
    for (size_t i = 0; is_read && !is_found && i < header.key_count; i++)
        is_found = strcmp(header.keys[i].key, NETTRACE_KEY_RING) == 0 &&
                   value_read(header.keys[i].value, header.start_ticks, &arena, layout);
    arena_deinit(&arena);
    return is_found && *header_bytes <= layout->newer_end &&
           layout->older_start <= layout->older_end &&
           MAX(layout->older_end, layout->newer_end) <= INT64_MAX;
}
