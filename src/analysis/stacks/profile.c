#include "analysis/stacks/profile.h"

#include "analysis/stacks/fold_percent.h"
#include "analysis/stacks/path_finder.h"

#define DISCARDED (NO_ID - 1)

static uint32_t add_group(struct stack_profile *profile, struct path_finder *finder,
                          const struct sample *sample)
{
    const bool *threads = profile->filter->threads;
    struct sample_group group = {.totals = NO_TOTALS};
    if ((threads && !threads[sample->thread]) || !path_finder_place(finder, sample, &group))
        return DISCARDED;
    vector_push(&profile->groups, group);
    return (uint32_t)profile->groups.count - 1;
}

static void group_samples(struct stack_profile *profile)
{
    const struct stack_source *source = profile->source;
    struct time_range range = profile->filter->range;
    struct id_map group_by_thread_and_stack = {0};
    struct path_finder finder;
    path_finder_init(&finder, profile);
    profile->groups.count = 0;
    for (uint32_t i = 0; i < source->samples.count; i++) {
        const struct sample *sample = &source->samples.items[i];
        struct clipped_sample part;
        profile->group_of_sample[i] = NO_ID;
        if (!time_range_clip(range, source, sample, &part))
            continue;
        uint32_t *index =
            id_map_place(&group_by_thread_and_stack, id_pair(sample->thread, sample->stack));
        if (*index == NO_ID)
            *index = add_group(profile, &finder, sample);
        if (*index == DISCARDED)
            continue;
        struct sample_group *group = &profile->groups.items[*index];
        double count = source->counts.count > 0 ? source->counts.items[i] : 1;
        totals_add(&group->totals,
                   &(struct totals){{part.metric, count}, part.start_ns, part.end_ns}, 1);
        profile->group_of_sample[i] = *index;
    }
    path_finder_deinit(&finder);
    id_map_deinit(&group_by_thread_and_stack);
}

// Then a root and an own stack may merge where they meet, or count one sample twice.
static bool is_any_label_on_both_sides(const struct stack_profile *profile)
{
    return memchr(profile->label_sides, SIDE_ROOT | SIDE_OWN, profile->rules.labels.count);
}

static void sum_groups(struct stack_profile *profile)
{
    double all = 0, broken = 0, unnamed = 0;
    profile->totals = NO_TOTALS;
    for (size_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        double weight = fabs(group->totals.amount.metric);
        totals_add(&profile->totals, &group->totals, 1);
        all += weight;
        broken += group->is_broken ? weight : 0;
        unnamed += group->is_unnamed ? weight : 0;
    }
    profile->broken_percent = all > 0 ? 100 * broken / all : NAN;
    profile->unnamed_percent = all > 0 ? 100 * unnamed / all : NAN;
}

bool stack_profile_new(const struct stack_source *source, const struct stack_filter *filter,
                       struct stack_profile **result, GError **error)
{
    if (source->samples.count >= DISCARDED)
        return fail_with(error, "%zu samples are too many for one view", source->samples.count);
    g_autoptr(stack_profile) profile = g_new0(struct stack_profile, 1);
    profile->source = source;
    profile->filter = filter;
    if (!name_rules_init(&profile->rules, &source->table, filter, error))
        return false;
    profile->group_of_sample = g_new(uint32_t, source->samples.count);
    profile->label_sides = g_new0(uint8_t, profile->rules.labels.count);

    profile->is_joined = filter->fold_percent > 0;
    group_samples(profile);
    if (is_any_label_on_both_sides(profile))
        stack_profile_join(profile);
    sum_groups(profile);
    if (filter->fold_percent > 0)
        fold_small_paths(profile);
    *result = g_steal_pointer(&profile);
    return true;
}

void stack_profile_free(struct stack_profile *profile)
{
    if (!profile)
        return;
    name_rules_deinit(&profile->rules);
    vector_deinit(&profile->paths);
    vector_deinit(&profile->groups);
    g_free(profile->group_of_sample);
    g_free(profile->label_sides);
    g_free(profile);
}

void stack_profile_join(struct stack_profile *profile)
{
    if (profile->is_joined)
        return;
    profile->is_joined = true;
    group_samples(profile);
}

struct time_range stack_profile_range(const struct stack_profile *profile)
{
    struct time_range range = profile->filter->range;
    if (isinf(range.from_ns))
        range.from_ns = fmin(fmin(0, profile->totals.first_ns), range.to_ns);
    if (isinf(range.to_ns))
        range.to_ns = fmax(fmax((double)profile->source->duration_ns, profile->totals.last_ns),
                           range.from_ns);
    return range;
}
