#include "base/vector.h"

#include <string.h>

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    *capacity = MAX(MAX(needed, *capacity * 2), 8);
    return g_realloc_n(items, *capacity, item_size);
}

void *vector_zero_tail(void *items, size_t *count, size_t new_count, size_t item_size)
{
    memset((char *)items + *count * item_size, 0, (new_count - *count) * item_size);
    *count = new_count;
    return items;
}
