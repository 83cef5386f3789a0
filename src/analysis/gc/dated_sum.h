// Amounts that came at moments, to be summed over a time range. Zeroed, it is empty.
#pragma once

#include "analysis/stacks/time_range.h"

struct dated_amount {
    int64_t time_ns;
    double amount;
};

struct dated_sum {
    double settled;
    VECTOR(struct dated_amount) amounts;
};

// If `only_range` is not NULL, no other will be asked for, and the amount takes no memory.
static inline void dated_sum_add(struct dated_sum *sum, const struct time_range *only_range,
                                 int64_t time_ns, double amount)
{
    if (!only_range)
        vector_push(&sum->amounts, (struct dated_amount){time_ns, amount});
    else if (time_range_touches(*only_range, (double)time_ns, (double)time_ns))
        sum->settled += amount;
}

static inline double dated_sum_within(const struct dated_sum *sum, struct time_range range)
{
    double total = sum->settled;
    for (size_t i = 0; i < sum->amounts.count; i++) {
        struct dated_amount each = sum->amounts.items[i];
        if (time_range_touches(range, (double)each.time_ns, (double)each.time_ns))
            total += each.amount;
    }
    return total;
}

static inline size_t dated_sum_size_bytes(const struct dated_sum *sum)
{
    return sum->amounts.count * sizeof(struct dated_amount);
}

static inline void dated_sum_deinit(struct dated_sum *sum)
{
    vector_deinit(&sum->amounts);
}
