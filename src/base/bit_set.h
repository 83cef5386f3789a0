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

static inline void bit_set_remove(uint64_t *set, size_t number)
{
    set[number / 64] &= ~((uint64_t)1 << number % 64);
}

static inline size_t bit_set_count(const uint64_t *set, size_t limit)
{
    size_t count = 0;
    for (size_t word = 0; word <= limit / 64; word++)
        count += (size_t)__builtin_popcountll(set[word]);
    return count;
}

// Writes its members in order. They fit 32 bits.
static inline void bit_set_list(const uint64_t *set, size_t limit, uint32_t *members)
{
    for (size_t word = 0; word <= limit / 64; word++) {
        for (uint64_t rest = set[word]; rest; rest &= rest - 1)
            *members++ = (uint32_t)(word * 64 + (size_t)__builtin_ctzll(rest));
    }
}
