// Arrays of many megabytes that are read in no order. They ask the kernel for huge pages, which
// make filling them and reading them much quicker.
#pragma once

#include <stddef.h>

// Zeroed, with one item to spare. What is never written takes no memory. It is freed with g_free.
void *large_array_alloc(size_t count, size_t item_size);
#define large_array_new(type, count) ((type *)large_array_alloc(count, sizeof(type)))
