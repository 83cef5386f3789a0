#include "analysis/heap/pruning.h"

#include "analysis/stacks/ledger.h"

// A heap with more paths keeps those that hold a share of it. One with a longer path keeps the top.
enum {
    MANY_PATHS = 1 << 18,
    SHARES = 20000,
    LONG_PATH = 500,
    KEPT_LENGTH = 50,
};

static void add_sample(struct stack_source *source, stack_id stack, struct amount amount)
{
    if (amount.count == 0)
        return;
    vector_push(&source->samples, (struct sample){.metric = amount.metric, .stack = stack});
    vector_push(&source->counts, amount.count);
}

static bool has_long_path(const path_forest *paths)
{
    g_autofree uint16_t *lengths = g_new(uint16_t, paths->count);
    for (path_id path = 0; path < paths->count; path++) {
        path_id parent = paths->items[path].parent;
        if ((lengths[path] = parent == NO_ID ? 1 : lengths[parent] + 1) > LONG_PATH)
            return true;
    }
    return false;
}

// For each path, whether it is kept.
static bool *choose_paths(const path_forest *paths, const struct amount *own, bool cuts_long)
{
    g_autofree float *weights = g_new0(float, paths->count);
    double whole = 0;
    for (path_id path = (path_id)paths->count; path-- > 0;) {
        whole += own[path].metric;
        weights[path] += (float)own[path].metric;
        if (paths->items[path].parent != NO_ID)
            weights[paths->items[path].parent] += weights[path];
    }
    double least = paths->count > MANY_PATHS ? whole / SHARES : 0;
    g_autofree uint16_t *lengths = g_new(uint16_t, paths->count);
    bool *is_kept = g_new(bool, paths->count);
    for (path_id path = 0; path < paths->count; path++) {
        path_id parent = paths->items[path].parent;
        lengths[path] = parent == NO_ID ? 1 : lengths[parent] + 1;
        is_kept[path] = parent == NO_ID || (is_kept[parent] && weights[path] >= least &&
                                            (!cuts_long || lengths[path] <= KEPT_LENGTH));
    }
    return is_kept;
}

static void add_kept_paths(const path_forest *paths, const struct amount *own, const bool *is_kept,
                           struct stack_source *source)
{
    struct stack_table *table = &source->table;
    g_autofree stack_id *stacks = g_new(stack_id, paths->count); // of the nearest that is kept
    VECTOR(struct amount) left_out = {0};                        // by stack
    for (path_id path = 0; path < paths->count; path++) {
        struct path_node node = paths->items[path];
        stacks[path] = node.parent == NO_ID ? NO_ID : stacks[node.parent];
        if (!is_kept || is_kept[path]) {
            stacks[path] = stack_table_push(table, stacks[path], node.label);
            add_sample(source, stacks[path], own[path]);
        } else {
            vector_extend_to(&left_out, (size_t)stacks[path] + 1);
            amount_add(&left_out.items[stacks[path]], own[path], 1);
        }
    }
    for (stack_id stack = 0; stack < left_out.count; stack++) {
        if (left_out.items[stack].count > 0)
            add_sample(source, stack_table_push(table, stack, stack_table_label(table, PRUNED)),
                       left_out.items[stack]);
    }
    vector_deinit(&left_out);
}

// By frame: one name for all that are shown alike. The caller frees them.
static name_id *shown_names(const struct stack_table *table)
{
    struct intern_table shown = {0};
    g_autofree name_id *by_shown = g_new0(name_id, table->frames.count);
    name_id *by_frame = g_new0(name_id, table->frames.count);
    for (frame_id frame = 0; frame < table->frames.count; frame++) {
        name_id name = table->frames.items[frame].name;
        size_t known = shown.values.count;
        uint32_t text = intern_text(&shown, table->names.items[name].short_name);
        if (text == known)
            by_shown[text] = name;
        by_frame[frame] = by_shown[text];
    }
    intern_table_deinit(&shown);
    return by_frame;
}

// A name includes what a depth-first walk passes while it is within some path of that name.
static void total_names(const path_forest *paths, const struct amount *own,
                        struct stack_source *source)
{
    g_autofree name_id *names = shown_names(&source->table);
    vector_extend_to(&source->name_totals, source->table.names.count);
    g_autofree struct opening {
        uint32_t depth;
        struct amount passed;
    } *openings = g_new0(struct opening, source->name_totals.count);
    struct amount passed = {0};
    struct ledger ledger = {0};
    ledger_seal(&ledger, paths, source->table.frames.count);
    for (struct ledger_walk walk = ledger_walk_start(&ledger); walk.node != NO_ID;
         ledger_walk_next(&walk)) {
        struct name_totals *totals = &source->name_totals.items[names[walk.row]];
        struct opening *opening = &openings[names[walk.row]];
        if (!walk.is_leaving) {
            if (opening->depth++ == 0)
                opening->passed = passed;
            amount_add(&passed, own[walk.node], 1);
            amount_add(&totals->exclusive, own[walk.node], 1);
        } else if (--opening->depth == 0) {
            totals->inclusive.metric += passed.metric - opening->passed.metric;
            totals->inclusive.count += passed.count - opening->passed.count;
        }
    }
    ledger_deinit(&ledger);
}

void heap_paths_to_samples(const path_forest *paths, const struct amount *own, bool keeps_all,
                           struct stack_source *source)
{
    bool cuts_long = !keeps_all && has_long_path(paths);
    bool prunes = cuts_long || (!keeps_all && paths->count > MANY_PATHS);
    if (prunes)
        total_names(paths, own, source);
    bool *is_kept = prunes ? choose_paths(paths, own, cuts_long) : NULL;
    add_kept_paths(paths, own, is_kept, source);
    g_free(is_kept);
}
