#include "analysis/stacks/fold_percent.h"

#include "analysis/stacks/ledger.h"

static double *inclusive_by_path(const struct stack_profile *profile)
{
    double *inclusive = g_new0(double, profile->paths.count);
    for (size_t i = 0; i < profile->groups.count; i++)
        inclusive[profile->groups.items[i].path] += profile->groups.items[i].totals->amount.metric;
    for (size_t path = profile->paths.count - 1; path > PATH_JUNCTION; path--)
        inclusive[profile->paths.items[path].parent] += inclusive[path];
    return inclusive;
}

void fold_small_paths(struct stack_profile *profile, double percent)
{
    double threshold = percent * profile->totals.amount.metric / 100;
    g_autofree double *inclusive = inclusive_by_path(profile);
    struct ledger by_name = {0};
    ledger_init_by_name(&by_name, profile);
    g_autofree struct totals *name_totals = ledger_sum(&by_name, profile);
    ledger_deinit(&by_name);

    g_autofree path_id *kept = g_new(path_id, profile->paths.count);
    kept[PATH_ROOT] = PATH_ROOT;
    for (path_id path = PATH_JUNCTION + 1; path < profile->paths.count; path++) {
        struct path_node node = profile->paths.items[path];
        bool is_small = fabs(inclusive[path]) < threshold &&
                        fabs(name_totals[node.label].amount.metric) < threshold &&
                        profile->rules->labels.items[node.label].kind != FRAME_BROKEN;
        kept[path] = is_small || kept[node.parent] != node.parent ? kept[node.parent] : path;
    }
    for (size_t i = 0; i < profile->groups.count; i++) {
        struct sample_group *group = &profile->groups.items[i];
        group->is_folded |= kept[group->path] != group->path;
        group->path = kept[group->path];
    }
}
