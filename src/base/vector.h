// A growable array with a 64-bit length. A zeroed vector is empty. Growing moves the items.
#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdlib.h>

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size);
void *vector_zero_tail(void *items, size_t *count, size_t new_count, size_t item_size);

#define vector_item_size(v) sizeof(__typeof__(*(v)->items))

#define vector_reserve(v, needed)                                                                  \
    ((void)(G_UNLIKELY((needed) > (v)->capacity) &&                                                \
            ((v)->items = vector_grow((v)->items, &(v)->capacity, needed, vector_item_size(v)))))

// The value must not read the vector's count.
#define vector_push(v, ...)                                                                        \
    (vector_reserve(v, (v)->count + 1), (void)((v)->items[(v)->count++] = (__VA_ARGS__)))

// Grows to at least `new_count` items; the new ones are zeroed.
#define vector_extend_to(v, new_count)                                                             \
    ((void)(G_UNLIKELY((size_t)(new_count) > (v)->count) &&                                        \
            (vector_reserve(v, (size_t)(new_count)),                                               \
             vector_zero_tail((v)->items, &(v)->count, new_count, vector_item_size(v)))))

#define vector_sort(v, compare)                                                                    \
    ((v)->count > 1 ? qsort((v)->items, (v)->count, vector_item_size(v), compare) : (void)0)

#define vector_deinit(v) (g_free((v)->items), (v)->items = NULL, (v)->count = (v)->capacity = 0)

// Negative, zero or positive, as qsort wants it.
#define compare_values(a, b) (((a) > (b)) - ((a) < (b)))
