#include "analysis/stacks/sample_index.h"

static inline void add_sample(struct totals *totals, const struct stack_source *source,
                              size_t sample, struct clipped_sample part)
{
    double count = source->counts.count > 0 ? source->counts.items[sample] : 1;
    totals_add(totals, &(struct totals){{part.metric, count}, part.start_ns, part.end_ns}, 1);
}

bool sample_index_new(const struct stack_source *source, struct time_range range,
                      struct sample_index **result, GError **error)
{
    if (source->samples.count >= NO_ID)
        return fail_with(error, "%zu samples are too many for one view", source->samples.count);
    struct sample_index index = {source, range};
    index.site_of_sample = g_new(site_id, source->samples.count);
    VECTOR(struct site) sites = {0};
    struct id_map site_by_thread_and_stack = {0};
    for (size_t i = 0; i < source->samples.count; i++) {
        const struct sample *sample = &source->samples.items[i];
        site_id *site =
            id_map_place(&site_by_thread_and_stack, id_pair(sample->thread, sample->stack));
        if (*site == NO_ID) {
            *site = (site_id)sites.count;
            vector_push(&sites, (struct site){sample->thread, sample->stack});
            vector_push(&index.totals, NO_TOTALS);
        }
        g_assert(*site < index.totals.count);
        struct clipped_sample part;
        if (time_range_clip(range, source, sample, &part))
            add_sample(&index.totals.items[*site], source, i, part);
        index.site_of_sample[i] = *site;
    }
    id_map_deinit(&site_by_thread_and_stack);
    index.sites = sites.items;
    *result = g_memdup2(&index, sizeof index);
    return true;
}

struct sample_index *sample_index_narrow(const struct sample_index *wider, struct time_range range)
{
    const struct stack_source *source = wider->source;
    struct sample_index index = {source, range, .sites = wider->sites,
                                 .site_of_sample = wider->site_of_sample, .is_narrowed = true};
    vector_reserve(&index.totals, wider->totals.count + 1);
    while (index.totals.count < wider->totals.count)
        vector_push(&index.totals, NO_TOTALS);
    for (size_t i = 0; i < source->samples.count; i++) {
        struct clipped_sample part;
        if (time_range_clip(range, source, &source->samples.items[i], &part))
            add_sample(&index.totals.items[index.site_of_sample[i]], source, i, part);
    }
    return g_memdup2(&index, sizeof index);
}

void sample_index_free(struct sample_index *index)
{
    if (!index)
        return;
    vector_deinit(&index->totals);
    if (!index->is_narrowed) {
        g_free(index->sites);
        g_free(index->site_of_sample);
    }
    g_free(index);
}

size_t sample_index_size(const struct sample_index *index)
{
    size_t own_bytes = index->totals.count * sizeof *index->sites +
                       index->source->samples.count * sizeof *index->site_of_sample;
    return index->totals.count * sizeof *index->totals.items + (index->is_narrowed ? 0 : own_bytes);
}
