#include "base/percentile.h"

#include <glib.h>
#include <string.h>

enum {
    FRACTION_BITS = 4,
    CLASS_COUNT = 65 << FRACTION_BITS,
    FEW_VALUES = 32,
};

struct histogram {
    int64_t least, most;
    size_t counts[CLASS_COUNT];
};

// Classes grow with the distance, as the bits of a float do, since times have long tails.
static size_t class_of(int64_t value, int64_t least)
{
    uint64_t distance = (uint64_t)value - (uint64_t)least;
    unsigned shift = 63 - FRACTION_BITS - __builtin_clzll(distance | 1 << FRACTION_BITS);
    return ((size_t)shift << FRACTION_BITS) + (distance >> shift);
}

static void few_sort(int64_t *values, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        int64_t value = values[i];
        size_t at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
}

static void histogram_fill(struct histogram *histogram, const int64_t *values, size_t count)
{
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, values[i]);
        most = MAX(most, values[i]);
    }
    histogram->least = least;
    histogram->most = most;
    memset(histogram->counts, 0, (class_of(most, least) + 1) * sizeof *histogram->counts);
    for (size_t i = 0; i < count; i++)
        histogram->counts[class_of(values[i], least)]++;
}

// Moves the class of a rank to the front. Gives its size, and the rank within it.
static size_t class_gather(const struct histogram *histogram, int64_t *values, size_t count,
                           size_t *rank)
{
    size_t wanted = 0, kept = 0;
    for (; *rank >= histogram->counts[wanted]; wanted++)
        *rank -= histogram->counts[wanted];
    size_t shift = MAX(wanted >> FRACTION_BITS, 1) - 1;
    uint64_t start = (uint64_t)histogram->least + ((wanted - (shift << FRACTION_BITS)) << shift);
    for (size_t i = 0; i < count; i++) {
        int64_t value = values[i];
        if (((uint64_t)value - start) >> shift == 0 &&
            class_of(value, histogram->least) == wanted) {
            values[i] = values[kept];
            values[kept++] = value;
        }
    }
    return kept;
}

// Each round keeps only the wanted value's class, so no order of input is slow.
static int64_t rank_select(const struct histogram *histogram, int64_t *values, size_t count,
                           size_t rank)
{
    struct histogram narrower;
    while (rank < count - 1 && histogram->least < histogram->most) {
        count = class_gather(histogram, values, count, &rank);
        if (count <= FEW_VALUES) {
            few_sort(values, count);
            return values[rank];
        }
        histogram_fill(&narrower, values, count);
        histogram = &narrower;
    }
    return histogram->most;
}

void percentiles_select(int64_t *values, size_t count, const unsigned *percents,
                        size_t percent_count, int64_t *found)
{
    struct histogram histogram;
    histogram_fill(&histogram, values, count);
    for (size_t i = 0; i < percent_count; i++)
        found[i] =
            rank_select(&histogram, values, count, MAX((count * percents[i] + 99) / 100, 1) - 1);
}
