#include "analysis/stacks/join.h"

// What a split path became, the last time that it was joined.
struct joined_path {
    path_id top; // the joined path that stood for ROOT or the junction above it
    path_id path;
};

struct join {
    const struct path_node *split;
    struct joined_path *latest; // by split path
    path_forest paths;
    struct id_map children;
    VECTOR(path_id) pending;
};

static path_id join_path(struct join *join, path_id top, path_id path)
{
    for (; path > PATH_JUNCTION && join->latest[path].top != top; path = join->split[path].parent)
        vector_push(&join->pending, path);
    path_id joined = path > PATH_JUNCTION ? join->latest[path].path : top;
    while (join->pending.count > 0) {
        path = join->pending.items[--join->pending.count];
        joined = path_forest_child(&join->paths, &join->children, joined, join->split[path].label);
        join->latest[path] = (struct joined_path){top, joined};
    }
    return joined;
}

void join_paths(struct stack_profile *profile)
{
    struct sample_group *groups = profile->groups.items;
    struct join join = {profile->paths.items, g_new(struct joined_path, profile->paths.count)};
    memset(join.latest, 0xff, profile->paths.count * sizeof *join.latest);
    vector_push(&join.paths, join.split[PATH_ROOT]);
    vector_push(&join.paths, join.split[PATH_JUNCTION]);
    for (size_t i = 0; i < profile->groups.count; i++) {
        path_id *rooted = groups[i].root == NO_ID ? &groups[i].path : &groups[i].root;
        *rooted = join_path(&join, PATH_ROOT, *rooted);
    }

    // Taking the groups of one root together keeps `latest` true for all of them.
    size_t root_count = join.paths.count;
    g_autofree uint32_t *first_group = g_new(uint32_t, root_count);
    g_autofree uint32_t *next_group = g_new(uint32_t, profile->groups.count);
    memset(first_group, 0xff, root_count * sizeof *first_group);
    for (uint32_t i = (uint32_t)profile->groups.count; i-- > 0;) {
        if (groups[i].root != NO_ID) {
            next_group[i] = first_group[groups[i].root];
            first_group[groups[i].root] = i;
        }
    }
    for (path_id root = 0; root < root_count; root++) {
        id_map_deinit(&join.children); // own labels are in no root, so nothing recurs
        for (uint32_t i = first_group[root]; i != NO_ID; i = next_group[i]) {
            groups[i].path = join_path(&join, root, groups[i].path);
            groups[i].root = NO_ID;
        }
    }
    vector_deinit(&profile->paths);
    profile->paths = join.paths;
    profile->is_joined = true;
    g_free(join.latest);
    id_map_deinit(&join.children);
    vector_deinit(&join.pending);
}
