#include "analysis/stacks/profile.h"

#include "analysis/stacks/fold_percent.h"
#include "analysis/stacks/join.h"
#include "analysis/stacks/path_finder.h"

static void place_sites(struct stack_profile *profile, const struct profile_plan *plan)
{
    const struct sample_index *index = plan->index;
    struct path_finder finder;
    path_finder_init(&finder, profile);
    profile->groups.count = 0;
    for (site_id site = 0; site < index->totals.count; site++) {
        struct sample_group group = {&index->totals.items[site], site};
        if (!totals_are_empty(group.totals) && (!plan->sites || plan->sites[site]) &&
            (!plan->threads || plan->threads[index->sites[site].thread]) &&
            path_finder_place(&finder, index->sites[site], &group))
            vector_push(&profile->groups, group);
    }
    path_finder_deinit(&finder);
}

// Then a root and an own stack may merge where they meet, or count one sample twice.
static bool is_any_label_on_both_sides(const struct stack_profile *profile)
{
    return memchr(profile->label_sides, SIDE_ROOT | SIDE_OWN, profile->rules->labels.count);
}

static void sum_groups(struct stack_profile *profile)
{
    double all = 0, broken = 0, unnamed = 0;
    profile->totals = NO_TOTALS;
    for (size_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        double weight = fabs(group->totals->amount.metric);
        totals_add(&profile->totals, group->totals, 1);
        all += weight;
        broken += group->is_broken ? weight : 0;
        unnamed += group->is_unnamed ? weight : 0;
    }
    profile->broken_percent = all > 0 ? 100 * broken / all : NAN;
    profile->unnamed_percent = all > 0 ? 100 * unnamed / all : NAN;
}

struct stack_profile *stack_profile_new(const struct profile_plan *plan)
{
    struct stack_profile *profile = g_new(struct stack_profile, 1);
    *profile = (struct stack_profile){
        .source = plan->index->source,
        .index = plan->index,
        .rules = plan->rules,
        .label_sides = g_new0(uint8_t, plan->rules->labels.count),
    };
    place_sites(profile, plan);
    if (is_any_label_on_both_sides(profile)) {
        profile->is_joined = true;
        place_sites(profile, plan);
    } else if (plan->is_joined || plan->fold_percent > 0) {
        join_paths(profile);
    }
    sum_groups(profile);
    if (plan->fold_percent > 0)
        fold_small_paths(profile, plan->fold_percent);
    return profile;
}

void stack_profile_free(struct stack_profile *profile)
{
    if (!profile)
        return;
    vector_deinit(&profile->paths);
    vector_deinit(&profile->groups);
    g_free(profile->label_sides);
    g_free(profile);
}

size_t stack_profile_size(const struct stack_profile *profile)
{
    return profile->paths.count * sizeof *profile->paths.items +
           profile->groups.count * sizeof *profile->groups.items;
}

struct time_range stack_profile_range(const struct stack_profile *profile)
{
    struct time_range range = profile->index->range;
    if (isinf(range.from_ns))
        range.from_ns = fmin(fmin(0, profile->totals.first_ns), range.to_ns);
    if (isinf(range.to_ns))
        range.to_ns = fmax(fmax((double)profile->source->duration_ns, profile->totals.last_ns),
                           range.from_ns);
    return range;
}

bool *stack_profile_sites(const struct stack_profile *profile)
{
    bool *is_kept = g_new0(bool, profile->index->totals.count);
    for (size_t i = 0; i < profile->groups.count; i++)
        is_kept[profile->groups.items[i].site] = true;
    return is_kept;
}

double *stack_profile_metric_by_class(const struct stack_profile *profile)
{
    const struct stack_source *source = profile->source;
    g_autofree bool *is_kept = stack_profile_sites(profile);
    double *sums = g_new0(double, source->classes.count);
    for (size_t i = 0; i < source->sample_classes.count; i++) {
        uint8_t class = source->sample_classes.items[i];
        struct clipped_sample part;
        if (class != 0 &&
            time_range_clip(profile->index->range, source, &source->samples.items[i], &part) &&
            is_kept[profile->index->site_of_sample[i]])
            sums[class - 1] += part.metric;
    }
    return sums;
}

bool *stack_profile_paths_through(const struct stack_profile *profile, const bool *labels)
{
    bool *is_through = g_new0(bool, profile->paths.count);
    for (path_id path = PATH_JUNCTION + 1; path < profile->paths.count; path++) {
        struct path_node node = profile->paths.items[path];
        is_through[path] = labels[node.label] || is_through[node.parent];
    }
    return is_through;
}

double stack_profile_metric_through(const struct stack_profile *profile, const bool *labels)
{
    g_autofree bool *is_through = stack_profile_paths_through(profile, labels);
    double metric = 0;
    for (size_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        if (is_through[group->path] || (group->root != NO_ID && is_through[group->root]))
            metric += group->totals->amount.metric;
    }
    return metric;
}
