#include "record/attach/snapshot_buffer.h"

#include <inttypes.h>

enum {
    MB_SHIFT = 20,
    FIXED_MB = 16,    // for types, roots and the list of modules
    MARGIN_MB = 16,   // for the session's threads, and for what the program allocates meanwhile
    FLOWING_MB = 256, // often enough for any heap, if events flow out while the walk goes on
    GROWTH_FACTOR = 4,
};

// An object takes 32 bytes of events and a reference 12. The most for each byte of heap is 44 for
// 24, from small objects; an array of references gives 12 for 8.
static uint64_t worst_mb(uint64_t private_bytes)
{
    return (2 * private_bytes >> MB_SHIFT) + FIXED_MB;
}

// Outside the buffer, the walk copies the references of one object at a time. An array of distinct
// objects is at most a quarter of the heap.
static uint64_t reserve_mb(uint64_t private_bytes)
{
    return (private_bytes / 4 >> MB_SHIFT) + MARGIN_MB;
}

static uint64_t safe_mb(uint64_t private_bytes, struct memory_room room)
{
    uint64_t free_mb = room.free_bytes >> MB_SHIFT;
    return MIN(free_mb - MIN(free_mb, reserve_mb(private_bytes)), SNAPSHOT_BUFFER_LIMIT_MB);
}

static struct snapshot_buffer buffer_of(uint64_t private_bytes, uint64_t size_mb)
{
    return (struct snapshot_buffer){(uint32_t)size_mb, size_mb < worst_mb(private_bytes)};
}

bool snapshot_buffer_choose(uint64_t private_bytes, struct memory_room room, uint32_t asked_mb,
                            struct snapshot_buffer *buffer, GError **error)
{
    uint64_t safe = safe_mb(private_bytes, room);
    uint64_t least = MIN((private_bytes >> MB_SHIFT) + FIXED_MB, FLOWING_MB);
    *buffer = buffer_of(private_bytes, asked_mb ?: MIN(worst_mb(private_bytes), safe));
    if (asked_mb > 0 || safe >= least)
        return true;
    g_autofree char *option = safe > 0
                                  ? g_strdup_printf(", or try --buffer-mb %" PRIu64
                                                    ", which fits but may give a partial snapshot",
                                                    safe)
                                  : NULL;
    return fail_with(
        error,
        "its heap of up to %" PRIu64 " MiB needs %" PRIu64 " MiB more inside the "
        "process, and only %" PRIu64 " MiB are left of %s %" PRIu64 " MiB; %s%s",
        private_bytes >> MB_SHIFT, least + reserve_mb(private_bytes), room.free_bytes >> MB_SHIFT,
        room.is_cgroup ? "its memory limit of" : "the machine's", room.limit_bytes >> MB_SHIFT,
        room.is_cgroup ? "raise the limit" : "free some memory", option ?: "");
}

bool snapshot_buffer_grow(uint64_t private_bytes, struct memory_room room,
                          struct snapshot_buffer *buffer)
{
    uint64_t before = buffer->size_mb;
    uint64_t size =
        MIN(MAX(GROWTH_FACTOR * before, worst_mb(private_bytes)), safe_mb(private_bytes, room));
    if (2 * size < 3 * before)
        return false;
    *buffer = buffer_of(private_bytes, size);
    return true;
}
