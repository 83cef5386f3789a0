// The upward trees. Callers reads the paths above the innermost occurrence of the focus, and the
// inverted tree those above every leaf.
//
// Reversed paths share no tails, so such a tree can be far larger than the profile, and it grows
// only where it is looked at. A row that has not grown holds climbers, which stand for the stacks
// that reach it. Growing moves each of them up one frame, into a child.
#include "analysis/stacks/draft.h"

// The groups that start from one node of the profile, or a single one that has passed the junction.
struct climber {
    struct totals totals;
    path_id ahead; // the node that it comes to next
    uint32_t first_member, member_count;
    row_id row;
    uint32_t next; // in the same row
};

struct climb {
    VECTOR(struct climber) climbers;
    VECTOR(uint32_t) first_climber; // by row
    uint32_t *members;              // groups, with those of a climber together
    row_id *latest_row;             // by label
    path_id end;                    // the inverted tree has ROOT at its top, and not again
};

static bool has_arrived(const struct climb *climb, path_id ahead)
{
    return ahead == NO_ID || ahead == climb->end;
}

static const struct sample_group *member_of(const struct draft *draft, uint32_t member)
{
    return &draft->profile->groups.items[draft->climb->members[member]];
}

static row_id add_row(struct draft *draft, row_id parent, label_id label)
{
    row_id row = (row_id)draft->rows.count;
    vector_push(&draft->rows, (struct path_node){parent, label});
    vector_push(&draft->inclusive, NO_TOTALS);
    vector_push(&draft->links, (struct row_links){NOT_GROWN, NO_ID});
    vector_push(&draft->climb->first_climber, NO_ID);
    if (parent != NO_ID) {
        draft->links.items[row].next_sibling = draft->links.items[parent].first_child;
        draft->links.items[parent].first_child = row;
    }
    return row;
}

static inline void join_row(struct climb *climb, uint32_t climber, row_id row)
{
    climb->climbers.items[climber].row = row;
    climb->climbers.items[climber].next = climb->first_climber.items[row];
    climb->first_climber.items[row] = climber;
}

static inline void step_up(struct draft *draft, uint32_t index, row_id row)
{
    struct climb *climb = draft->climb;
    struct climber *climber = &climb->climbers.items[index];
    if (has_arrived(climb, climber->ahead)) {
        join_row(climb, index, row);
        return;
    }
    struct path_node node = draft->profile->paths.items[climber->ahead];
    row_id *child = &climb->latest_row[node.label];
    if (draft->rows.items[*child].parent != row)
        *child = add_row(draft, row, node.label);
    climber->ahead = node.parent;
    totals_add(&draft->inclusive.items[*child], &climber->totals, 1);
    join_row(climb, index, *child);
}

void climb_grow(struct draft *draft, row_id row)
{
    struct climb *climb = draft->climb;
    uint32_t next = climb->first_climber.items[row];
    climb->first_climber.items[row] = NO_ID;
    draft->links.items[row].first_child = NO_ID;
    for (uint32_t index = next; index != NO_ID; index = next) {
        struct climber *climber = &climb->climbers.items[index];
        next = climber->next;
        if (climber->ahead != PATH_JUNCTION) {
            step_up(draft, index, row);
            continue;
        }
        uint32_t end = climber->first_member + climber->member_count;
        climber->member_count = 0;
        for (uint32_t member = climber->first_member; member < end; member++) {
            const struct sample_group *group = member_of(draft, member);
            vector_push(&climb->climbers, (struct climber){*group->totals, group->root, member, 1});
            step_up(draft, (uint32_t)climb->climbers.count - 1, row);
        }
    }
}

// For each path, the node that its samples start from, or NO_ID.
static path_id *find_starts(const struct draft *draft)
{
    const struct stack_profile *profile = draft->profile;
    path_id *starts = g_new(path_id, profile->paths.count);
    for (path_id path = 0; path < profile->paths.count; path++) {
        struct path_node node = profile->paths.items[path];
        if (draft->kind == VIEW_INVERTED || node.label == draft->focus)
            starts[path] = path;
        else
            starts[path] = node.parent == NO_ID ? NO_ID : starts[node.parent];
    }
    return starts;
}

static void add_climbers(struct draft *draft)
{
    const struct stack_profile *profile = draft->profile;
    struct climb *climb = draft->climb;
    g_autofree path_id *starts = find_starts(draft);
    g_autofree uint32_t *at_start = g_new0(uint32_t, profile->paths.count); // groups, then climber
    for (size_t i = 0; i < profile->groups.count; i++) {
        path_id start = starts[profile->groups.items[i].path];
        if (start != NO_ID)
            at_start[start]++;
    }
    vector_reserve(&climb->climbers, profile->groups.count + 1);
    for (uint32_t path = 0, member = 0; path < profile->paths.count; path++) {
        if (at_start[path] == 0)
            continue;
        path_id ahead = draft->kind == VIEW_INVERTED ? path : profile->paths.items[path].parent;
        vector_push(&climb->climbers, (struct climber){NO_TOTALS, ahead, member});
        member += at_start[path];
        at_start[path] = (uint32_t)climb->climbers.count - 1;
        join_row(climb, at_start[path], 0);
    }
    for (uint32_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        if (starts[group->path] == NO_ID)
            continue;
        struct climber *climber = &climb->climbers.items[at_start[starts[group->path]]];
        climb->members[climber->first_member + climber->member_count++] = i;
        totals_add(&climber->totals, group->totals, 1);
        totals_add(&draft->inclusive.items[0], group->totals, 1);
    }
}

void climb_start(struct draft *draft)
{
    const struct stack_profile *profile = draft->profile;
    bool is_inverted = draft->kind == VIEW_INVERTED;
    label_id top = is_inverted ? LABEL_ROOT : draft->focus;
    struct climb *climb = draft->climb = g_new0(struct climb, 1);
    climb->members = g_new(uint32_t, profile->groups.count);
    climb->latest_row = g_new0(row_id, profile->rules->labels.count);
    climb->end = is_inverted ? PATH_ROOT : NO_ID;
    add_row(draft, NO_ID, top);
    add_climbers(draft);
    if (is_inverted)
        climb_grow(draft, 0);
    for (size_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        label_id leaf = profile->paths.items[group->path].label;
        if (is_inverted || leaf == top)
            draft_charge(draft, climb->latest_row[leaf], group, 1);
    }
}

struct climb *climb_copy(const struct draft *draft)
{
    const struct climb *climb = draft->climb;
    struct climb *copy = g_new(struct climb, 1);
    *copy = (struct climb){
        .members = g_memdup2(climb->members, draft->profile->groups.count * sizeof *climb->members),
        .latest_row = g_new0(row_id, draft->profile->rules->labels.count),
        .end = climb->end,
    };
    COPY_TO_GROW(&copy->climbers, &climb->climbers);
    COPY_TO_GROW(&copy->first_climber, &climb->first_climber);
    return copy;
}

void climb_free(struct climb *climb)
{
    if (!climb)
        return;
    vector_deinit(&climb->climbers);
    vector_deinit(&climb->first_climber);
    g_free(climb->members);
    g_free(climb->latest_row);
    g_free(climb);
}

void climb_settle(struct draft *draft)
{
    const struct climb *climb = draft->climb;
    for (size_t i = 0; i < draft->profile->groups.count; i++)
        draft->row_of_group[i] = NO_ID;
    for (size_t i = 0; i < climb->climbers.count; i++) {
        const struct climber *climber = &climb->climbers.items[i];
        for (uint32_t k = 0; k < climber->member_count; k++)
            draft->row_of_group[climb->members[climber->first_member + k]] = climber->row;
    }
}

bool climb_leads_to(const struct draft *draft, row_id row, const bool *paths)
{
    const struct stack_profile *profile = draft->profile;
    for (uint32_t at = draft->climb->first_climber.items[row]; at != NO_ID;) {
        const struct climber *climber = &draft->climb->climbers.items[at];
        at = climber->next;
        if (climber->ahead == NO_ID)
            continue;
        label_id label = profile->paths.items[climber->ahead].label;
        bool has_roots_ahead = label == NO_ID || profile->label_sides[label] == SIDE_OWN;
        if (paths[climber->ahead])
            return true;
        for (uint32_t i = 0; has_roots_ahead && i < climber->member_count; i++) {
            path_id root = member_of(draft, climber->first_member + i)->root;
            if (root != NO_ID && paths[root])
                return true;
        }
    }
    return false;
}

// A walk up a stack that only works out the ids of the rows that it would pass.
struct scout {
    path_id ahead;
    node_id node;
    uint32_t steps;
};

// Goes on to the wanted node, the junction or the end.
static struct scout scout_ahead(const struct draft *draft, struct scout scout, node_id wanted)
{
    const struct stack_profile *profile = draft->profile;
    while (scout.node != wanted && scout.ahead != PATH_JUNCTION &&
           !has_arrived(draft->climb, scout.ahead)) {
        struct path_node node = profile->paths.items[scout.ahead];
        node_id id = node_id_below(scout.node, &profile->rules->labels.items[node.label]);
        scout = (struct scout){node.parent, id, scout.steps + 1};
    }
    return scout;
}

// Grows the rows along one stack, which goes on at `root` if it comes to the junction.
static row_id grow_along(struct draft *draft, row_id row, path_id ahead, path_id root,
                         uint32_t steps)
{
    for (; steps > 0; steps--) {
        struct path_node node = draft->profile->paths.items[ahead == PATH_JUNCTION ? root : ahead];
        climb_grow(draft, row);
        row = draft->climb->latest_row[node.label];
        ahead = node.parent;
    }
    return row;
}

static row_id locate_from(struct draft *draft, struct climber climber, node_id start,
                          node_id wanted)
{
    struct scout own = scout_ahead(draft, (struct scout){climber.ahead, start}, wanted),
                 whole = own;
    path_id root = NO_ID;
    for (uint32_t i = 0;
         whole.node != wanted && own.ahead == PATH_JUNCTION && i < climber.member_count; i++) {
        root = member_of(draft, climber.first_member + i)->root;
        whole = scout_ahead(draft, (struct scout){root, own.node, own.steps}, wanted);
    }
    return whole.node == wanted ? grow_along(draft, climber.row, climber.ahead, root, whole.steps)
                                : NO_ID;
}

// A row that is large enough to be seen has many climbers, so one of them comes early.
bool climb_locate(struct draft *draft, const node_id *nodes, node_id node, struct watch *watch,
                  row_id *found, GError **error)
{
    for (size_t i = 0; *found == NO_ID && i < draft->climb->climbers.count; i++) {
        struct climber climber = draft->climb->climbers.items[i];
        if (!watch_check(watch, error))
            return false;
        *found = locate_from(draft, climber, nodes[climber.row], node);
    }
    return true;
}
