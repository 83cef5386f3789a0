// The When column: a row's inclusive metric over time, as one character for each bucket.
//
// The draft is first reduced to "slots": a forest of only the rows that are wanted. Samples are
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
    struct target (*targets)[ENTRIES_PER_GROUP]; // by site
    const bool *is_kept;                         // by site
};

// The buckets of one pass. Each has a value for every slot.
struct cells {
    int first, count;
    double *values;
    double *totals; // of every bucket; right only if the metric is no span
};

static void find_list_slots(struct chart *chart, const struct ledger *ledger,
                            const uint32_t *position)
{
    struct id_map children = {0};
    g_autofree uint32_t *slot_of_node = g_new(uint32_t, ledger->node_count);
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
        if (!walk.is_leaving)
            slot_of_node[walk.node] = slot;
    }
    for (size_t i = 0; i < ledger->entries.count; i++) {
        struct ledger_entry entry = ledger->entries.items[i];
        struct target *targets = chart->targets[chart->profile->groups.items[entry.group].site];
        if (slot_of_node[entry.node] != NO_ID)
            targets[targets[0].divisor != 0] =
                (struct target){slot_of_node[entry.node], entry.divisor};
    }
    id_map_deinit(&children);
}

// Turns each row's position into the slot of the nearest wanted row, itself or above.
static void find_tree_slots(struct chart *chart, const struct draft *draft, uint32_t *position)
{
    for (row_id row = 0; row < draft->rows.count; row++) {
        row_id parent = draft->rows.items[row].parent;
        uint32_t slot = parent == NO_ID ? NO_ID : position[parent];
        if (position[row] != NO_ID) {
            vector_push(&chart->slots, (struct path_node){slot, position[row]});
            slot = (uint32_t)chart->slots.count - 1;
        }
        position[row] = slot;
    }
    for (size_t i = 0; i < chart->profile->groups.count; i++) {
        row_id row = draft->row_of_group[i];
        if (row != NO_ID && position[row] != NO_ID)
            chart->targets[chart->profile->groups.items[i].site][0] =
                (struct target){position[row], 1};
    }
}

static void find_slots(struct chart *chart, const struct stack_view *view, size_t first,
                       size_t count)
{
    const struct draft *draft = view->draft;
    g_autofree uint32_t *position = g_new(uint32_t, draft->rows.count);
    memset(position, 0xff, draft->rows.count * sizeof *position);
    for (uint32_t i = 0; i < count; i++)
        position[view->rows.items[first + i].row] = i;
    if (stack_view_is_tree(draft->kind))
        find_tree_slots(chart, draft, position);
    else
        find_list_slots(chart, &draft->ledger, position);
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

static inline void add_metric(const struct target *targets, double *values, double metric)
{
    for (int k = 0; k < ENTRIES_PER_GROUP && targets[k].divisor != 0; k++)
        values[targets[k].slot] += targets[k].divisor == 1 ? metric : metric / targets[k].divisor;
}

static double *values_of(const struct chart *chart, struct cells cells, int bucket)
{
    int at = bucket - cells.first;
    return at >= 0 && at < cells.count ? cells.values + at * chart->slots.count : NULL;
}

// Gives the bucket that the sample ends in, or -1 if it is outside the range.
static int spread_sample(const struct chart *chart, struct cells cells, const struct sample *whole,
                         const struct target *targets)
{
    const struct stack_profile *profile = chart->profile;
    struct clipped_sample sample;
    if (!time_range_clip(profile->index->range, profile->source, whole, &sample))
        return -1;
    int first = bucket_at(chart, sample.start_ns), last = bucket_at(chart, sample.end_ns);
    int end = MIN(last + 1, cells.first + cells.count);
    for (int bucket = MAX(first, cells.first); bucket < end; bucket++)
        add_metric(targets, values_of(chart, cells, bucket),
                   sample.metric * (first == last ? 1 : share_in_bucket(chart, sample, bucket)));
    cells.totals[last] += sample.metric;
    return last;
}

// Most samples lie well inside the bucket that the one before them ended in.
static void add_samples(const struct chart *chart, struct cells cells)
{
    const struct stack_source *source = chart->profile->source;
    const struct sample_index *index = chart->profile->index;
    double ns_per_metric = source->metric_is_span ? NS_PER_MS : 0;
    double low_ns = INFINITY, high_ns = -INFINITY, *values = NULL, *total = cells.totals;
    for (size_t i = 0; i < source->samples.count; i++) {
        site_id site = index->site_of_sample[i];
        if (!chart->is_kept[site])
            continue;
        const struct sample *sample = &source->samples.items[i];
        double start_ns = (double)sample->time_ns;
        if (start_ns > low_ns && start_ns + fabs(sample->metric) * ns_per_metric < high_ns) {
            *total += sample->metric;
            if (values)
                add_metric(chart->targets[site], values, sample->metric);
            continue;
        }
        int bucket = spread_sample(chart, cells, sample, chart->targets[site]);
        if (bucket >= 0) {
            low_ns = chart->from_ns + bucket * chart->bucket_ns + 1;
            high_ns = low_ns + chart->bucket_ns - 2;
            values = values_of(chart, cells, bucket);
            total = &cells.totals[bucket];
        }
    }
}

// The value that reads as 100%: one busy thread, or else half of the total's fullest bucket.
static double scale_of(const struct chart *chart, const double *totals)
{
    const struct stack_source *source = chart->profile->source;
    if (source->metric_is_span)
        return chart->bucket_ns / NS_PER_MS;
    double largest = 0;
    for (int bucket = 0; bucket < WHEN_BUCKETS; bucket++)
        largest = fmax(largest, fabs(totals[bucket]));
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
                        when_text *texts, size_t count)
{
    g_autofree double *sums = g_new0(double, count);
    for (size_t slot = chart->slots.count; slot-- > 0;) {
        struct path_node node = chart->slots.items[slot];
        sums[node.label] += values[slot];
        if (node.parent != NO_ID)
            values[node.parent] += values[slot];
    }
    for (size_t row = 0; row < count; row++)
        texts[row][bucket] = character_of(sums[row] / scale);
}

void stack_view_chart(const struct stack_view *view, size_t first_row, size_t count,
                      when_text *texts)
{
    const struct stack_profile *profile = view->draft->profile;
    struct time_range range = stack_profile_range(profile);
    double bucket_ns = fmax(range.to_ns - range.from_ns, 1) / WHEN_BUCKETS;
    struct chart chart = {profile, range.from_ns, bucket_ns, 1 / bucket_ns};
    chart.targets = g_malloc0_n(profile->index->totals.count, sizeof *chart.targets);
    g_autofree bool *is_kept = stack_profile_sites(profile);
    chart.is_kept = is_kept;
    find_slots(&chart, view, first_row, count);
    memset(texts, 0, count * sizeof *texts);

    // A budget that grows with the samples keeps the cost of all passes linear.
    size_t slot_count = chart.slots.count;
    size_t budget = MAX(profile->source->samples.count, LEAST_CELL_BUDGET);
    int per_pass = (int)CLAMP(budget / (slot_count + 1), 1, WHEN_BUCKETS);
    for (int first = 0; first < WHEN_BUCKETS && slot_count > 0; first += per_pass) {
        g_autofree double *values = g_new0(double, slot_count *per_pass);
        double totals[WHEN_BUCKETS] = {0};
        struct cells cells = {first, MIN(per_pass, WHEN_BUCKETS - first), values, totals};
        add_samples(&chart, cells);
        double scale = scale_of(&chart, totals);
        for (int i = 0; i < cells.count; i++)
            draw_bucket(&chart, values + i * slot_count, first + i, scale, texts, count);
    }
    vector_deinit(&chart.slots);
    g_free(chart.targets);
}
