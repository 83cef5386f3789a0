// A stable sort by 64-bit keys, in time that grows in step with their number.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct keyed_index {
    uint64_t key;
    size_t index;
};

void radix_sort(struct keyed_index *items, size_t count);

// A key in the order of numbers, none of which is a NaN.
uint64_t radix_key_of(double number);
