// The When column: a row's inclusive metric over time, as one character for each bucket.
//
// The ledger is first reduced to "slots": a forest of only the rows that are shown. Samples are
// then read in the order they are stored, and each is added to its slot. Where the slots are many,
// that is done for a few buckets at a time, to bound the memory.
#include "analysis/stacks/draft.h"

enum {
    LEAST_CELL_BUDGET = 1 << 18
};

struct target {
    uint32_t slot;
    uint32_t divisor; // 0 if this target is unused
};

struct chart {
    const struct stack_profile *profile;
    double from_ns, bucket_ns, buckets_per_ns;

    path_forest slots;                           // a slot's label is its row's position
    struct target (*targets)[ENTRIES_PER_GROUP]; // by group
};

// The buckets of one pass. Each has a value for every slot.
struct cells {
    int first, count;
    double *values;
};

static void find_slots(struct chart *chart, const struct ledger *ledger, const uint32_t *position)
{
    struct id_map children = {0};
    uint32_t slot = NO_ID;
    for (struct ledger_walk walk = ledger_walk_start(ledger); walk.node != NO_ID;
         ledger_walk_next(&walk)) {
        bool is_shown = walk.row != NO_ID && position[walk.row] != NO_ID;
        if (is_shown && walk.is_leaving) {
            g_assert(slot < chart->slots.count); // the walk has entered what it leaves
            slot = chart->slots.items[slot].parent;
        } else if (is_shown) {
            slot = path_forest_child(&chart->slots, &children, slot, position[walk.row]);
        }
        if (walk.is_leaving || slot == NO_ID)
            continue;
        for (uint32_t i = ledger->links[walk.node].first_entry; i != NO_ID;) {
            const struct ledger_entry *entry = &ledger->entries.items[i];
            struct target *targets = chart->targets[entry->group];
            targets[targets[0].divisor != 0] = (struct target){slot, entry->divisor};
            i = entry->next;
        }
    }
    id_map_deinit(&children);
}

static int bucket_at(const struct chart *chart, double time_ns)
{
    double bucket = (time_ns - chart->from_ns) * chart->buckets_per_ns + 1e-12;
    return (int)CLAMP(bucket, 0, WHEN_BUCKETS - 1);
}

static double share_in_bucket(const struct chart *chart, struct clipped_sample sample, int bucket)
{
    double start_ns = chart->from_ns + bucket * chart->bucket_ns;
    return (fmin(sample.end_ns, start_ns + chart->bucket_ns) - fmax(sample.start_ns, start_ns)) /
           (sample.end_ns - sample.start_ns);
}

static void add_samples(const struct chart *chart, struct cells slots)
{
    const struct stack_profile *profile = chart->profile;
    const struct stack_source *source = profile->source;
    struct time_range range = profile->filter->range;
    for (size_t i = 0; i < source->samples.count; i++) {
        uint32_t group = profile->group_of_sample[i];
        if (group == NO_ID)
            continue;
        struct clipped_sample sample;
        time_range_clip(range, source, &source->samples.items[i], &sample);
        int first = bucket_at(chart, sample.start_ns), last = bucket_at(chart, sample.end_ns);
        int end = MIN(last + 1, slots.first + slots.count);
        for (int bucket = MAX(first, slots.first); bucket < end; bucket++) {
            double metric = sample.metric;
            if (first != last)
                metric *= share_in_bucket(chart, sample, bucket);
            double *values = slots.values + (bucket - slots.first) * chart->slots.count;
            const struct target *targets = chart->targets[group];
            for (int k = 0; k < ENTRIES_PER_GROUP && targets[k].divisor != 0; k++)
                values[targets[k].slot] += metric / targets[k].divisor;
        }
    }
}

// The value that reads as 100%: one busy thread, or else half of the total's fullest bucket.
static double scale_of(const struct chart *chart)
{
    const struct stack_source *source = chart->profile->source;
    if (source->metric_is_span)
        return chart->bucket_ns / NS_PER_MS;
    double buckets[WHEN_BUCKETS] = {0}, largest = 0;
    for (size_t i = 0; i < source->samples.count; i++) {
        const struct sample *sample = &source->samples.items[i];
        if (chart->profile->group_of_sample[i] != NO_ID)
            buckets[bucket_at(chart, (double)sample->time_ns)] += sample->metric;
    }
    for (int bucket = 0; bucket < WHEN_BUCKETS; bucket++)
        largest = fmax(largest, fabs(buckets[bucket]));
    return largest > 0 ? largest / 2 : 1;
}

// The small terms keep the rounding of a sum from showing: a busy thread is always "A", never "9".
static char character_of(double ratio)
{
    double size = fabs(ratio) + 1e-10;
    int tenths = size < 4 ? (int)(size * 10) : 40;
    if (fabs(ratio) < 1e-13)
        return '_';
    if (ratio < 0)
        return (char)(tenths < 25 ? 'a' + tenths : '@');
    if (size < 0.01)
        return size < 0.001 ? '.' : 'o';
    if (tenths < 10)
        return (char)('0' + tenths);
    return (char)(tenths < 35 ? 'A' + tenths - 10 : '*');
}

// Sums the slots' values for one bucket into their parents and their rows.
static void draw_bucket(const struct chart *chart, double *values, int bucket, double scale,
                        struct stack_view *view)
{
    g_autofree double *sums = g_new0(double, view->row_count);
    for (size_t slot = chart->slots.count; slot-- > 0;) {
        struct path_node node = chart->slots.items[slot];
        sums[node.label] += values[slot];
        if (node.parent != NO_ID)
            values[node.parent] += values[slot];
    }
    for (size_t row = 0; row < view->row_count; row++)
        view->rows[row].when[bucket] = character_of(sums[row] / scale);
}

void draft_chart_time(const struct draft *draft, const uint32_t *position, struct stack_view *view)
{
    const struct stack_profile *profile = draft->profile;
    struct time_range range = stack_profile_range(profile);
    double bucket_ns = fmax(range.to_ns - range.from_ns, 1) / WHEN_BUCKETS;
    struct chart chart = {profile, range.from_ns, bucket_ns, 1 / bucket_ns};
    chart.targets = g_malloc0_n(profile->groups.count, sizeof *chart.targets);
    find_slots(&chart, &draft->ledger, position);

    // A budget that grows with the samples keeps the cost of all passes linear.
    size_t slot_count = chart.slots.count;
    size_t budget = MAX(profile->source->samples.count, LEAST_CELL_BUDGET);
    int per_pass = (int)CLAMP(budget / (slot_count + 1), 1, WHEN_BUCKETS);
    double scale = scale_of(&chart);
    for (int first = 0; first < WHEN_BUCKETS && slot_count > 0; first += per_pass) {
        g_autofree double *values = g_new0(double, slot_count *per_pass);
        struct cells cells = {first, MIN(per_pass, WHEN_BUCKETS - first), values};
        add_samples(&chart, cells);
        for (int i = 0; i < cells.count; i++)
            draw_bucket(&chart, values + i * slot_count, first + i, scale, view);
    }
    vector_deinit(&chart.slots);
    g_free(chart.targets);
}
