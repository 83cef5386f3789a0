// A set of small numbers, with a bit for each. It is freed with g_free.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Empty, with room for the numbers below `limit`.
static inline uint64_t *bit_set_new(size_t limit)
{
    return g_new0(uint64_t, limit / 64 + 1);
}

static inline bool bit_set_has(const uint64_t *set, size_t number)
{
    return set[number / 64] >> number % 64 & 1;
}

// False if it was there already.
static inline bool bit_set_add(uint64_t *set, size_t number)
{
    bool is_new = !bit_set_has(set, number);
    set[number / 64] |= (uint64_t)1 << number % 64;
    return is_new;
}

// The first member from `number` on, or `limit`.
static inline size_t bit_set_next(const uint64_t *set, size_t number, size_t limit)
{
    for (; number < limit; number = (number | 63) + 1) {
        uint64_t rest = set[number / 64] >> number % 64;
        if (rest)
            return number + (size_t)__builtin_ctzll(rest);
    }
    return limit;
}

#define BIT_SET_EACH(number, set, limit)                                                           \
    for (size_t number = bit_set_next(set, 0, limit); number < (limit);                            \
         number = bit_set_next(set, number + 1, limit))

static inline size_t bit_set_count(const uint64_t *set, size_t limit)
{
    size_t count = 0;
    for (size_t word = 0; word <= limit / 64; word++)
        count += (size_t)__builtin_popcountll(set[word]);
    return count;
}
