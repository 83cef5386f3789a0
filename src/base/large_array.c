#include "base/large_array.h"

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

void *large_array_alloc(size_t count, size_t item_size)
{
    char *items = g_malloc0_n(count + 1, item_size);
    size_t skipped = -(uintptr_t)items % HUGE_PAGE_BYTES, size = count * item_size;
    if (size >= skipped + HUGE_PAGE_BYTES)
        madvise(items + skipped, (size - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                MADV_HUGEPAGE);
    return items;
}
