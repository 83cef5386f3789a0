// The Callers tree: the paths above the innermost occurrence of the focus, read upwards.
//
// Reversed paths share no tails, so this tree can be far larger than the profile. It is built one
// level at a time, and stops one level past what will be shown.
#include "analysis/stacks/draft.h"

enum {
    ROW_LIMIT = 20 * 1000 * 1000
};

// Climbs from one occurrence of the focus.
struct climber {
    path_id path;
    row_id row;
    double weight; // never below the |metric| of any part of its samples
};

struct row_growth {
    double weight;
    row_id latest_child; // saves a look-up for each step of a deep recursion
};

struct climb {
    struct draft *draft;
    VECTOR(struct climber) climbers;
    VECTOR(struct row_growth) growth; // by row
    uint32_t *climber_of_group;
};

static void start_climbers(struct climb *climb)
{
    const struct stack_profile *profile = climb->draft->profile;
    label_id focus = climb->draft->options->focus;
    g_autofree uint32_t *innermost = g_new(uint32_t, profile->paths.count);
    for (path_id path = 0; path < profile->paths.count; path++) {
        struct path_node node = profile->paths.items[path];
        innermost[path] = node.parent == NO_ID ? NO_ID : innermost[node.parent];
        if (node.label == focus) {
            innermost[path] = (uint32_t)climb->climbers.count;
            vector_push(&climb->climbers, (struct climber){.path = path, .weight = -1});
        }
    }
    for (size_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        climb->climber_of_group[i] = innermost[group->path];
        if (innermost[group->path] == NO_ID)
            continue;
        struct climber *climber = &climb->climbers.items[innermost[group->path]];
        climber->weight = fmax(climber->weight, 0) + fabs(group->totals.amount.metric);
        if (profile->paths.items[group->path].label == focus)
            draft_charge(climb->draft, 0, group, 1);
    }
}

// False if the climber has reached the top of its path.
static bool step_up(struct climb *climb, struct climber *climber)
{
    struct draft *draft = climb->draft;
    const struct path_node *paths = draft->profile->paths.items;
    climber->path = paths[climber->path].parent;
    if (climber->path == NO_ID || climber->path == PATH_JUNCTION)
        return false;
    label_id label = paths[climber->path].label;
    row_id child = climb->growth.items[climber->row].latest_child;
    if (child == 0 || draft->rows.items[child].label != label) {
        child = draft_row(draft, climber->row, label);
        vector_extend_to(&climb->growth, draft->rows.count);
        climb->growth.items[climber->row].latest_child = child;
    }
    climber->row = child;
    climb->growth.items[child].weight += climber->weight;
    return true;
}

// A row lighter than this is hidden, so its callers are not needed.
static double least_weight(const struct climb *climb)
{
    const struct stack_profile *profile = climb->draft->profile;
    double total = 0;
    for (size_t i = 0; i < profile->groups.count; i++) {
        if (climb->climber_of_group[i] != NO_ID)
            total += profile->groups.items[i].totals.amount.metric;
    }
    return fabs(total) * climb->draft->options->min_percent / 100 * (1 - 1e-9);
}

static bool climb_all(struct climb *climb, GError **error)
{
    g_autofree uint32_t *active = g_new(uint32_t, climb->climbers.count);
    size_t active_count = 0;
    for (uint32_t i = 0; i < climb->climbers.count; i++) {
        if (climb->climbers.items[i].weight >= 0)
            active[active_count++] = i;
    }
    vector_push(&climb->growth, (struct row_growth){.weight = INFINITY});
    double least = least_weight(climb);
    size_t top = climb->draft->options->top;
    for (size_t depth = 0; active_count > 0 && (top == 0 || depth < top); depth++) {
        size_t kept = 0;
        for (size_t i = 0; i < active_count; i++) {
            struct climber *climber = &climb->climbers.items[active[i]];
            if (climb->growth.items[climber->row].weight >= least && step_up(climb, climber))
                active[kept++] = active[i];
        }
        active_count = kept;
        if (climb->draft->rows.count > ROW_LIMIT)
            return fail_with(error,
                             "the callers tree has over %d rows; hide small ones with "
                             "--min-percent",
                             ROW_LIMIT);
    }
    return true;
}

static void enter_groups(struct climb *climb)
{
    struct draft *draft = climb->draft;
    const struct stack_profile *profile = draft->profile;
    for (size_t i = 0; i < profile->groups.count; i++) {
        if (climb->climber_of_group[i] == NO_ID)
            continue;
        const struct climber *climber = &climb->climbers.items[climb->climber_of_group[i]];
        row_id row = climber->row;
        path_id path = climber->path == PATH_JUNCTION ? profile->groups.items[i].root : NO_ID;
        for (; path != NO_ID; path = profile->paths.items[path].parent)
            row = draft_row(draft, row, profile->paths.items[path].label);
        ledger_enter(&draft->ledger, row, i, 1);
    }
}

bool draft_callers(struct draft *draft, GError **error)
{
    g_autofree uint32_t *climber_of_group = g_new(uint32_t, draft->profile->groups.count);
    struct climb climb = {.draft = draft, .climber_of_group = climber_of_group};
    draft_row(draft, NO_ID, draft->options->focus);
    start_climbers(&climb);
    bool is_built = climb_all(&climb, error);
    if (is_built)
        enter_groups(&climb);
    vector_deinit(&climb.climbers);
    vector_deinit(&climb.growth);
    return is_built;
}
