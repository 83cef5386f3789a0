// The When column: a row's inclusive metric over time, as one character for each bucket. Only shown
// rows get a histogram, and in a tree only while the walk is below them.
#include "analysis/stacks/draft.h"

struct histogram {
    double buckets[WHEN_BUCKETS];
};

struct chart {
    const struct stack_profile *profile;
    double from_ns, bucket_ns, buckets_per_ns;
    double scale; // the value that reads as 100%
};

static int bucket_at(const struct chart *chart, double time_ns)
{
    double bucket = (time_ns - chart->from_ns) * chart->buckets_per_ns;
    return (int)CLAMP(bucket + 1e-12, 0, WHEN_BUCKETS - 1);
}

static void add_sample(const struct chart *chart, struct clipped_sample sample, double weight,
                       struct histogram *sum)
{
    int first = bucket_at(chart, sample.start_ns), last = bucket_at(chart, sample.end_ns);
    if (first == last) {
        sum->buckets[first] += sample.metric * weight;
        return;
    }
    double metric_per_ns = sample.metric * weight / (sample.end_ns - sample.start_ns);
    for (int bucket = first; bucket <= last; bucket++) {
        double start_ns = chart->from_ns + bucket * chart->bucket_ns;
        double overlap_ns =
            fmin(sample.end_ns, start_ns + chart->bucket_ns) - fmax(sample.start_ns, start_ns);
        sum->buckets[bucket] += overlap_ns * metric_per_ns;
    }
}

static void add_group(const struct chart *chart, size_t group, double weight, struct histogram *sum)
{
    const struct stack_profile *profile = chart->profile;
    const struct stack_source *source = profile->source;
    for (uint32_t i = profile->groups.items[group].last_sample; i != NO_ID;
         i = profile->earlier_sample[i]) {
        struct clipped_sample sample;
        time_range_clip(profile->filter->range, source, &source->samples.items[i], &sample);
        add_sample(chart, sample, weight, sum);
    }
}

static void add_histogram(struct histogram *sum, const struct histogram *part)
{
    for (int bucket = 0; bucket < WHEN_BUCKETS; bucket++)
        sum->buckets[bucket] += part->buckets[bucket];
}

static struct chart chart_of(const struct stack_profile *profile)
{
    struct time_range range = stack_profile_range(profile);
    double bucket_ns = fmax(range.to_ns - range.from_ns, 1) / WHEN_BUCKETS;
    struct chart chart = {profile, range.from_ns, bucket_ns, 1 / bucket_ns, bucket_ns / NS_PER_MS};
    if (profile->source->metric_is_span)
        return chart;
    struct histogram all = {0};
    for (size_t group = 0; group < profile->groups.count; group++)
        add_group(&chart, group, 1, &all);
    double largest = 0;
    for (int bucket = 0; bucket < WHEN_BUCKETS; bucket++)
        largest = fmax(largest, fabs(all.buckets[bucket]));
    chart.scale = largest > 0 ? largest / 2 : 1;
    return chart;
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

static void draw(const struct chart *chart, const struct histogram *histogram, char *text)
{
    for (int bucket = 0; bucket < WHEN_BUCKETS; bucket++)
        text[bucket] = character_of(histogram->buckets[bucket] / chart->scale);
}

static void add_entries(const struct chart *chart, const struct ledger *ledger, uint32_t node,
                        struct histogram *sum)
{
    for (uint32_t i = ledger->links[node].first_entry; i != NO_ID;) {
        const struct ledger_entry *entry = &ledger->entries.items[i];
        add_group(chart, entry->group, 1.0 / entry->divisor, sum);
        i = entry->next;
    }
}

void draft_chart_time(const struct draft *draft, const uint32_t *position, struct stack_row *rows)
{
    struct chart chart = chart_of(draft->profile);
    bool is_tree = stack_view_is_tree(draft->options->kind);
    size_t sum_count = is_tree ? 0 : draft->shown.count;
    g_autofree struct histogram *sums = g_new0(struct histogram, sum_count);
    VECTOR(struct histogram) open = {0}; // for the shown rows above the walk
    for (struct ledger_walk walk = ledger_walk_start(&draft->ledger); walk.node != NO_ID;
         ledger_walk_next(&walk)) {
        uint32_t shown = walk.row == NO_ID ? NO_ID : position[walk.row];
        if (!walk.is_leaving) {
            if (shown != NO_ID)
                vector_push(&open, (struct histogram){0});
            if (open.count > 0)
                add_entries(&chart, &draft->ledger, walk.node, &open.items[open.count - 1]);
        } else if (shown != NO_ID) {
            const struct histogram *closed = &open.items[--open.count];
            if (is_tree)
                draw(&chart, closed, rows[shown].when);
            else
                add_histogram(&sums[shown], closed);
            if (open.count > 0)
                add_histogram(&open.items[open.count - 1], closed);
        }
    }
    for (size_t i = 0; i < sum_count; i++)
        draw(&chart, &sums[i], rows[i].when);
    vector_deinit(&open);
}
