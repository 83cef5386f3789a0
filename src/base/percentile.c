#include "base/percentile.h"

#include "base/vector.h"

enum {
    DIGIT_BITS = 8
};

// Each round keeps those that share the wanted value's next digit, so no order of input is slow.
int64_t percentile_select(int64_t *values, size_t count, unsigned percent)
{
    size_t rank = MAX((count * percent + 99) / 100, 1) - 1;
    for (;;) {
        int64_t least = INT64_MAX, most = INT64_MIN;
        for (size_t i = 0; i < count; i++) {
            least = MIN(least, values[i]);
            most = MAX(most, values[i]);
        }
        if (rank == 0 || least == most)
            return least;
        if (rank == count - 1)
            return most;
        int shift = MAX(64 - DIGIT_BITS - __builtin_clzll((uint64_t)most - (uint64_t)least), 0);
        size_t counts[1 << DIGIT_BITS] = {0}, digit = 0, kept = 0;
        for (size_t i = 0; i < count; i++)
            counts[((uint64_t)values[i] - (uint64_t)least) >> shift]++;
        for (; rank >= counts[digit]; digit++)
            rank -= counts[digit];
        for (size_t i = 0; i < count; i++) {
            int64_t value = values[i];
            if (((uint64_t)value - (uint64_t)least) >> shift == digit) {
                values[i] = values[kept];
                values[kept++] = value;
            }
        }
        count = kept;
    }
}
