// The samples of a source, summed by site: a distinct thread and stack. What patterns make of a
// sample depends only on its site, so a change of pattern reads no samples. An index is immutable.
#pragma once

#include "analysis/stacks/time_range.h"
#include "base/error.h"

struct totals {
    struct amount amount;
    double first_ns, last_ns;
};

#define NO_TOTALS ((struct totals){.first_ns = INFINITY, .last_ns = -INFINITY})

static inline bool totals_are_empty(const struct totals *totals)
{
    return totals->first_ns > totals->last_ns;
}

static inline void amount_add(struct amount *sum, struct amount part, double weight)
{
    sum->metric += part.metric * weight;
    sum->count += part.count * weight;
}

static inline void totals_add(struct totals *sum, const struct totals *part, double weight)
{
    amount_add(&sum->amount, part->amount, weight);
    sum->first_ns = MIN(sum->first_ns, part->first_ns);
    sum->last_ns = MAX(sum->last_ns, part->last_ns);
}

typedef uint32_t site_id;

struct site {
    thread_id thread;
    stack_id stack;
};

struct sample_index {
    const struct stack_source *source;
    struct time_range range;
    VECTOR(struct totals) totals; // by site, of what lies in the range

    // These are the same for every range. Sums are therefore taken in one order, round alike, and
    // give equal rows one order, whether or not the index was narrowed.
    struct site *sites;
    site_id *site_of_sample;
    bool is_narrowed; // so those two are another's
};

typedef struct sample_index sample_index;

// The source must outlive the index.
bool sample_index_new(const struct stack_source *source, struct time_range range,
                      struct sample_index **index, GError **error);

// The same for a part of the range of `wider`, which must outlive it. This is the quicker.
struct sample_index *sample_index_narrow(const struct sample_index *wider, struct time_range range);

void sample_index_free(struct sample_index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sample_index, sample_index_free)

size_t sample_index_size(const struct sample_index *index);
