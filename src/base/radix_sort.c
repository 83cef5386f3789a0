#include "base/radix_sort.h"

#include <glib.h>
#include <string.h>

enum {
    DIGIT_BITS = 11,
    DIGIT_MASK = (1 << DIGIT_BITS) - 1,
};

static void digit_sort(const struct keyed_index *from, struct keyed_index *to, size_t count,
                       unsigned shift)
{
    size_t starts[DIGIT_MASK + 2] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift & DIGIT_MASK) + 1]++;
    for (size_t digit = 0; digit < DIGIT_MASK; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].key >> shift & DIGIT_MASK]++] = from[i];
}

void radix_sort(struct keyed_index *items, size_t count)
{
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= items[i].key ^ items[0].key;
    g_autofree struct keyed_index *spare = g_new(struct keyed_index, count + 1);
    struct keyed_index *sorted = items;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if (varying >> shift & DIGIT_MASK) {
            struct keyed_index *other = sorted == items ? spare : items;
            digit_sort(sorted, other, count, shift);
            sorted = other;
        }
    }
    if (sorted != items)
        memcpy(items, sorted, count * sizeof *items);
}

uint64_t radix_key_of(double number)
{
    uint64_t bits = 0;
    number += 0.0; // makes -0 equal to 0
    memcpy(&bits, &number, sizeof bits);
    return bits >> 63 ? ~bits : bits | 1ULL << 63;
}
