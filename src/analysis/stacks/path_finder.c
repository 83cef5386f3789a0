#include "analysis/stacks/path_finder.h"

// A context is what lies above a stack: one of these, or the stack id of a thread's root.
#define CONTEXT_NOTHING NO_ID
#define CONTEXT_ANY_ROOT (NO_ID - 1)

static const struct path_state at_root = {.path = PATH_ROOT, .identity = NO_ID, .is_known = 1};
static const struct path_state at_junction = {
    .path = PATH_JUNCTION, .identity = NO_ID, .is_known = 1};

void path_finder_init(struct path_finder *finder, struct stack_profile *profile)
{
    const struct stack_source *source = profile->source;
    *finder = (struct path_finder){
        .profile = profile,
        .usual_context = CONTEXT_NOTHING,
        .usual_states = g_new0(struct path_state, source->table.stacks.count),
    };
    for (size_t i = 0; i < source->thread_roots.count && !profile->is_joined; i++) {
        if (source->thread_roots.items[i] != NO_ID)
            finder->usual_context = CONTEXT_ANY_ROOT;
    }
    profile->paths.count = 0;
    vector_reserve(&profile->paths, source->table.stacks.count + 2);
    vector_push(&profile->paths, (struct path_node){NO_ID, LABEL_ROOT});
    vector_push(&profile->paths, (struct path_node){NO_ID, NO_ID});
    profile->label_sides[LABEL_ROOT] = SIDE_ROOT;
}

void path_finder_deinit(struct path_finder *finder)
{
    id_map_deinit(&finder->children);
    g_free(finder->usual_states);
    id_map_deinit(&finder->state_by_context_and_stack);
    vector_deinit(&finder->other_states);
    vector_deinit(&finder->pending);
}

static path_id add_path(struct path_finder *finder, path_id parent, label_id label)
{
    path_forest *paths = &finder->profile->paths;
    if (finder->profile->is_joined)
        return path_forest_child(paths, &finder->children, parent, label);
    vector_push(paths, (struct path_node){parent, label});
    return (path_id)paths->count - 1;
}

static struct path_state enter_frame(struct path_finder *finder, struct path_state state,
                                     frame_id frame, enum label_side side)
{
    struct stack_profile *profile = finder->profile;
    struct name_rules *rules = &profile->rules;
    const struct name_rule *rule = &rules->by_name[profile->source->table.frames.items[frame].name];
    state.is_excluded |= rule->is_excluded;
    state.is_broken |= rule->is_broken;
    if (rule->is_code)
        state.is_unnamed = rule->is_unnamed;
    if (state.is_excluded)
        return state;
    if (rule->is_folded && state.path != PATH_ROOT) {
        state.is_folded = true;
        return state;
    }

    uint32_t identity = (uint32_t)rules->labels.count + frame;
    if (rule->group != NO_ID) {
        identity = rule->group;
        profile->label_sides[rule->group] |= side;
    }
    if (identity == state.identity)
        return state;
    profile->label_sides[rule->label] |= side;
    state.path = add_path(finder, state.path, rule->label);
    state.identity = identity;
    state.is_folded = false;
    if (rule->includes != EMPTY_INCLUDE_SET)
        state.includes = include_set_union(&rules->include_sets, state.includes, rule->includes);
    return state;
}

static const struct path_state *recall(const struct path_finder *finder, uint32_t context,
                                       stack_id stack)
{
    if (context == finder->usual_context)
        return finder->usual_states[stack].is_known ? &finder->usual_states[stack] : NULL;
    uint32_t index = id_map_get(&finder->state_by_context_and_stack, id_pair(context, stack));
    return index == NO_ID ? NULL : &finder->other_states.items[index];
}

static void remember(struct path_finder *finder, uint32_t context, stack_id stack,
                     struct path_state state)
{
    if (context == finder->usual_context) {
        finder->usual_states[stack] = state;
        return;
    }
    *id_map_place(&finder->state_by_context_and_stack, id_pair(context, stack)) =
        (uint32_t)finder->other_states.count;
    vector_push(&finder->other_states, state);
}

// `state` is that of the context itself.
static struct path_state follow(struct path_finder *finder, uint32_t context,
                                struct path_state state, stack_id stack)
{
    const struct stack_node *stacks = finder->profile->source->table.stacks.items;
    for (; stack != NO_ID; stack = stacks[stack].caller) {
        const struct path_state *known = recall(finder, context, stack);
        if (known) {
            state = *known;
            break;
        }
        vector_push(&finder->pending, stack);
    }
    enum label_side side = context == CONTEXT_ANY_ROOT ? SIDE_OWN : SIDE_ROOT;
    while (finder->pending.count > 0) {
        stack = finder->pending.items[--finder->pending.count];
        state = enter_frame(finder, state, stacks[stack].frame, side);
        remember(finder, context, stack, state);
    }
    return state;
}

bool path_finder_place(struct path_finder *finder, const struct sample *sample,
                       struct sample_group *group)
{
    const struct stack_source *source = finder->profile->source;
    struct include_sets *sets = &finder->profile->rules.include_sets;
    stack_id root_stack = sample->thread < source->thread_roots.count
                              ? source->thread_roots.items[sample->thread]
                              : NO_ID;
    struct path_state root = follow(finder, CONTEXT_NOTHING, at_root, root_stack);
    bool is_split = root_stack != NO_ID && !finder->profile->is_joined;
    struct path_state own = is_split ? follow(finder, CONTEXT_ANY_ROOT, at_junction, sample->stack)
                                     : follow(finder, root_stack, root, sample->stack);

    bool ends_in_root = own.path == PATH_JUNCTION;
    group->path = ends_in_root ? root.path : own.path;
    group->root = is_split && !ends_in_root ? root.path : NO_ID;
    group->is_folded = own.is_folded || (ends_in_root && root.is_folded);
    group->is_broken = own.is_broken || root.is_broken;
    group->is_unnamed = own.is_unnamed;
    return !root.is_excluded && !own.is_excluded &&
           include_set_union(sets, own.includes, root.includes) == sets->full;
}
