#include "random_source.h"

enum {
    THREADS = 4
};

bool one_in(GRand *random, int count)
{
    return g_rand_int_range(random, 0, count) == 0;
}

static void add_random_stacks(struct stack_source *source, GRand *random)
{
    static const char *const frames[] = {
        "/x/a!f@1", "/x/a!f@2", "/y/a!f",           "/x/a!g",           "b!g",    "b!h",
        "b!?@1",    "b!?@2",    "c!T.MoveNext()@1", "c!T.MoveNext()@2", "BROKEN", "leaf",
    };
    for (int count = 0, wanted = g_rand_int_range(random, 1, 40); count < wanted; count++) {
        stack_id caller = count == 0 || one_in(random, 6)
                              ? NO_ID
                              : (stack_id)g_rand_int_range(random, MAX(count - 4, 0), count);
        stack_table_push(&source->table, caller, build_frame(source, pick(random, frames)));
    }
}

// Quarters add up exactly, so no threshold falls on a rounding error.
struct stack_source *random_source(GRand *random, bool *is_signed)
{
    static const char *const roots[] = {
        "Process p;Thread 1", "Process p;Thread 2", "Process q;Thread 3", "Process q;Thread 1", "",
    };
    struct stack_source *source = stack_source_new(UNIT_MS);
    source->metric_is_span = g_rand_boolean(random);
    source->duration_ns = 100LL * NS_PER_MS;
    add_random_stacks(source, random);
    int stack_count = (int)source->table.stacks.count;
    int root_count = one_in(random, 4) ? 5 : 4;
    bool has_roots = !one_in(random, 8), has_counts = one_in(random, 3);
    for (thread_id thread = 0; thread < THREADS; thread++)
        build_root(source, thread, has_roots ? roots[g_rand_int_range(random, 0, root_count)] : "");
    *is_signed = one_in(random, 4);
    for (int count = g_rand_int_range(random, 1, 40); count > 0; count--) {
        struct sample sample = {
            .time_ns = g_rand_int_range(random, 0, 400) * (int64_t)NS_PER_MS / 4,
            .metric = g_rand_int_range(random, *is_signed ? -40 : 0, 60) / 4.0,
            .stack = (stack_id)g_rand_int_range(random, -1, stack_count),
            .thread = (thread_id)g_rand_int_range(random, 0, THREADS),
        };
        vector_push(&source->samples, sample);
        if (has_counts)
            vector_push(&source->counts, g_rand_int_range(random, 1, 9) / 2.0);
    }
    return source;
}

static const char *random_list(GRand *random, bool is_group, struct arena *arena)
{
    static const char *const words[] = {
        "a!",      "B!",           "!f", "!g", "/x/",  "?",      "Thread",   "Thread 1",
        "Process", "Process q|!h", "G1", "G2", "leaf", "BROKEN", "MoveNext", "!|Thread",
    };
    static const char *const actions[] = {"->G1", "->G2", "=>G1", "=>G2", "->", "->b!g"};
    const char *list = "";
    for (int count = g_rand_int_range(random, is_group ? -1 : -3, is_group ? 4 : 3); count > 0;
         count--)
        list = arena_printf(arena, "%s%s%s;", list, pick(random, words),
                            is_group ? pick(random, actions) : "");
    return list;
}

struct settings random_settings(GRand *random, struct arena *arena)
{
    struct settings settings = {0};
    settings.group = random_list(random, true, arena);
    settings.fold = random_list(random, false, arena);
    settings.include = random_list(random, false, arena);
    settings.exclude = random_list(random, false, arena);
    settings.fold_percent = one_in(random, 3) ? g_rand_int_range(random, 1, 40) : 0;
    struct time_range *range = arena_new(arena, struct time_range, 1);
    range->from_ns = one_in(random, 3) ? g_rand_int_range(random, 0, 50) * 1e6 : -INFINITY;
    range->to_ns = one_in(random, 3) ? g_rand_int_range(random, 50, 120) * 1e6 : INFINITY;
    settings.range = range;
    bool *threads = arena_new(arena, bool, THREADS);
    for (int i = 0; i < THREADS; i++)
        threads[i] = !one_in(random, 3);
    settings.threads = one_in(random, 3) ? threads : NULL;
    return settings;
}
