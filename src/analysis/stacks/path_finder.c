#include "analysis/stacks/path_finder.h"

// A context is what lies above a stack: one of these, or the stack id of a thread's root.
#define CONTEXT_NOTHING NO_ID
#define CONTEXT_ANY_ROOT (NO_ID - 1)

enum {
    RECENT_PATHS = 1 << 15
};

// Bit fields would say the same, but compile to code that stalls at every frame.
enum mark {
    MARK_KNOWN = 1,
    MARK_EXCLUDED = 2,
    MARK_FOLDED = 4,
    MARK_BROKEN = 8,
    MARK_UNNAMED = 16,
    MARK_INCLUDES = 32, // times an include_set
};

static const struct path_state at_root = {
    .path = PATH_ROOT, .identity = NO_ID, .marks = MARK_KNOWN};
static const struct path_state at_junction = {
    .path = PATH_JUNCTION, .identity = NO_ID, .marks = MARK_KNOWN};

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
    finder->recent_paths = g_new0(path_id, RECENT_PATHS);
    include_sets_init_copy(&finder->include_sets, &profile->rules->include_sets);
    profile->paths.count = 0;
    vector_reserve(&profile->paths, source->table.stacks.count + 2);
    vector_push(&profile->paths, (struct path_node){NO_ID, LABEL_ROOT});
    vector_push(&profile->paths, (struct path_node){NO_ID, NO_ID});
    profile->label_sides[LABEL_ROOT] = SIDE_ROOT;
}

void path_finder_deinit(struct path_finder *finder)
{
    id_map_deinit(&finder->children);
    include_sets_deinit(&finder->include_sets);
    g_free(finder->recent_paths);
    g_free(finder->usual_states);
    id_map_deinit(&finder->state_by_context_and_stack);
    vector_deinit(&finder->other_states);
    vector_deinit(&finder->pending);
}

// A split profile may spell a path twice. Sharing most of them, in bounded memory, shortens every
// later step.
static path_id add_path(struct path_finder *finder, path_id parent, label_id label)
{
    path_forest *paths = &finder->profile->paths;
    if (finder->profile->is_joined)
        return path_forest_child(paths, &finder->children, parent, label);
    path_id *recent = &finder->recent_paths[id_map_hash(id_pair(parent, label)) % RECENT_PATHS];
    if (paths->items[*recent].parent != parent || paths->items[*recent].label != label) {
        *recent = (path_id)paths->count;
        vector_push(paths, (struct path_node){parent, label});
    }
    return *recent;
}

static struct path_state enter_frame(struct path_finder *finder, struct path_state state,
                                     frame_id frame, enum label_side side)
{
    struct stack_profile *profile = finder->profile;
    const struct name_rules *rules = profile->rules;
    const struct name_rule *rule = &rules->by_name[profile->source->table.frames.items[frame].name];
    state.marks &= ~(uint32_t)(rule->is_code * MARK_UNNAMED);
    state.marks |= rule->is_excluded * MARK_EXCLUDED | rule->is_broken * MARK_BROKEN |
                   rule->is_unnamed * MARK_UNNAMED;
    if (state.marks & MARK_EXCLUDED)
        return state;
    if (rule->is_folded && state.path != PATH_ROOT) {
        state.marks |= MARK_FOLDED;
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
    state.marks &= ~(uint32_t)MARK_FOLDED;
    if (rule->includes != EMPTY_INCLUDE_SET) {
        include_set includes =
            include_set_union(&finder->include_sets, state.marks / MARK_INCLUDES, rule->includes);
        state.marks = includes * MARK_INCLUDES + state.marks % MARK_INCLUDES;
    }
    return state;
}

static const struct path_state *recall(const struct path_finder *finder, uint32_t context,
                                       stack_id stack)
{
    if (context == finder->usual_context)
        return finder->usual_states[stack].marks ? &finder->usual_states[stack] : NULL;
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

bool path_finder_place(struct path_finder *finder, struct site site, struct sample_group *group)
{
    const struct stack_source *source = finder->profile->source;
    struct include_sets *sets = &finder->include_sets;
    stack_id root_stack =
        site.thread < source->thread_roots.count ? source->thread_roots.items[site.thread] : NO_ID;
    struct path_state root = follow(finder, CONTEXT_NOTHING, at_root, root_stack);
    bool is_split = root_stack != NO_ID && !finder->profile->is_joined;
    struct path_state own = is_split ? follow(finder, CONTEXT_ANY_ROOT, at_junction, site.stack)
                                     : follow(finder, root_stack, root, site.stack);

    bool ends_in_root = own.path == PATH_JUNCTION;
    group->path = ends_in_root ? root.path : own.path;
    group->root = is_split && !ends_in_root ? root.path : NO_ID;
    group->is_folded = (own.marks | (ends_in_root ? root.marks : 0)) & MARK_FOLDED;
    group->is_broken = (own.marks | root.marks) & MARK_BROKEN;
    group->is_unnamed = own.marks & MARK_UNNAMED;
    return !((own.marks | root.marks) & MARK_EXCLUDED) &&
           include_set_union(sets, own.marks / MARK_INCLUDES, root.marks / MARK_INCLUDES) ==
               sets->full;
}
