#include "query/stack_supply.h"

#include "query/source_choice.h"
#include "query/stack_options.h"

void stack_supply_deinit(struct stack_supply *supply)
{
    g_free(supply->key);
}

// The memo may drop what a thing was made from, so the thing holds that too.
struct kept {
    void *thing;
    GDestroyNotify free;
    memo_entries held;
};

struct step_order {
    const struct stack_supply *supply;
    const struct supply_step *step;
    const void *input;
};

static bool kept_build(const void *input, struct trace *trace G_GNUC_UNUSED, void **value,
                       size_t *size_bytes, GError **error)
{
    const struct step_order *order = input;
    const struct result *result = order->supply->result;
    struct kept kept = {order->step->make(order->supply, order->input, size_bytes, error),
                        order->step->free};
    if (!kept.thing)
        return false;
    for (size_t i = 0; i < result->held.count; i++)
        vector_push(&kept.held, memo_entry_acquire(result->held.items[i]));
    *value = g_memdup2(&kept, sizeof kept);
    return true;
}

static void kept_free(void *value)
{
    struct kept *kept = value;
    kept->free(kept->thing);
    memo_entries_deinit(&kept->held);
    g_free(kept);
}

static const memo_entries *kept_held(const void *value)
{
    return &((const struct kept *)value)->held;
}

void *stack_supply_recall(const struct stack_supply *supply, const struct supply_step *step,
                          const char *key, const void *input, GError **error)
{
    static const struct memo_kind steps = {"stack step", kept_build, kept_free, kept_held};
    g_autofree char *whole_key = g_strconcat(step->name, " ", key, NULL);
    const struct kept *kept =
        query_recall(supply->query, &steps, whole_key, &(struct step_order){supply, step, input},
                     supply->trace, supply->result, error);
    return kept ? kept->thing : NULL;
}

// Without a memo no other range will be asked for, so the first index is of this one.
static void *make_index(const struct stack_supply *supply, const void *source, size_t *size_bytes,
                        GError **error)
{
    struct sample_index *index = NULL;
    if (sample_index_new(source, supply->query->memo ? OPEN_RANGE : query_range(supply->query),
                         &index, error))
        *size_bytes = sample_index_size(index);
    return index;
}

static void *make_narrow_index(const struct stack_supply *supply, const void *wider,
                               size_t *size_bytes, GError **error G_GNUC_UNUSED)
{
    struct sample_index *index = sample_index_narrow(wider, query_range(supply->query));
    *size_bytes = sample_index_size(index);
    return index;
}

bool stack_supply_index(struct stack_supply *supply, const struct stack_source *source,
                        GError **error)
{
    static const struct supply_step whole = {"index", make_index,
                                             (GDestroyNotify)sample_index_free};
    static const struct supply_step narrow = {"narrow index", make_narrow_index,
                                              (GDestroyNotify)sample_index_free};
    const struct query *query = supply->query;
    g_autofree char *source_key = query_source_key(query, query_source(query));
    g_autofree char *range = query_key(query, (const char *const[]){"from", "to", NULL});
    g_autofree char *threads = query_key(query, (const char *const[]){"process", "thread", NULL});
    g_autofree char *range_key = g_strconcat(source_key, range, NULL);
    supply->key = g_strconcat(range_key, threads, NULL);
    supply->index = stack_supply_recall(supply, &whole, source_key, source, error);
    if (supply->index && query->memo && *range)
        supply->index = stack_supply_recall(supply, &narrow, range_key, supply->index, error);
    return supply->index != NULL;
}

static void *make_rules(const struct stack_supply *supply, const void *patterns, size_t *size_bytes,
                        GError **error)
{
    g_autoptr(stack_filter) filter = query_stack_filter(patterns, error);
    struct name_rules *rules = NULL;
    if (filter &&
        name_rules_new(&supply->index->source->table, filter, supply->trace->watch, &rules, error))
        *size_bytes = name_rules_size(rules);
    return rules;
}

static const struct name_rules *recall_rules(const struct stack_supply *supply,
                                             const struct query *patterns, GError **error)
{
    static const struct supply_step step = {"rules", make_rules, (GDestroyNotify)name_rules_free};
    g_autofree char *source_key = query_source_key(supply->query, query_source(supply->query));
    g_autofree char *chosen = query_key(patterns, stack_pattern_options);
    g_autofree char *key = g_strconcat(source_key, chosen, NULL);
    return stack_supply_recall(supply, &step, key, patterns, error);
}

static void *make_profile(const struct stack_supply *supply G_GNUC_UNUSED, const void *plan,
                          size_t *size_bytes, GError **error G_GNUC_UNUSED)
{
    struct stack_profile *profile = stack_profile_new(plan);
    *size_bytes = stack_profile_size(profile);
    return profile;
}

static char *profile_key(const struct stack_supply *supply, const struct query *patterns)
{
    g_autofree char *chosen = query_key(patterns, stack_pattern_options);
    return g_strdup_printf("%s%s%a", supply->key, chosen,
                           query_number(patterns, "fold-percent", 0));
}

static const struct stack_profile *recall_profile(const struct stack_supply *supply,
                                                  const struct query *patterns,
                                                  const struct name_rules *rules, bool is_joined,
                                                  GError **error)
{
    static const struct supply_step steps[] = {
        {"profile", make_profile, (GDestroyNotify)stack_profile_free},
        {"joined profile", make_profile, (GDestroyNotify)stack_profile_free},
    };
    double fold_percent = query_number(patterns, "fold-percent", 0);
    struct profile_plan plan = {supply->index, rules,        supply->threads,
                                supply->sites, fold_percent, is_joined || fold_percent > 0};
    g_autofree char *key = profile_key(supply, patterns);
    return stack_supply_recall(supply, &steps[plan.is_joined], key, &plan, error);
}

const struct stack_profile *stack_supply_profile(const struct stack_supply *supply,
                                                 const struct query *patterns, GError **error)
{
    const struct name_rules *rules = recall_rules(supply, patterns, error);
    bool is_joined = query_stack_view(patterns) == VIEW_TREE;
    return rules ? recall_profile(supply, patterns, rules, is_joined, error) : NULL;
}

struct draft_order {
    const struct stack_profile *profile;
    struct draft_plan plan;
};

static void *make_draft(const struct stack_supply *supply G_GNUC_UNUSED, const void *input,
                        size_t *size_bytes, GError **error G_GNUC_UNUSED)
{
    const struct draft_order *order = input;
    struct draft *draft = draft_new(order->profile, order->plan);
    if (stack_view_is_upward(order->plan.kind))
        draft_grow_top(draft);
    *size_bytes = draft_size(draft);
    return draft;
}

struct draft *stack_supply_draft(const struct stack_supply *supply, const struct query *patterns,
                                 const struct stack_profile *profile, struct draft_plan plan,
                                 struct draft **own, GError **error)
{
    static const struct supply_step step = {"draft", make_draft, (GDestroyNotify)draft_free};
    if (draft_needs_join(profile, plan) &&
        !(profile = recall_profile(supply, patterns, profile->rules, true, error)))
        return NULL;
    if (!supply->query->memo || plan.keeps_charges)
        return *own = draft_new(profile, plan);
    g_autofree char *of_profile = profile_key(supply, patterns);
    g_autofree char *key = g_strdup_printf("%d %u %s", plan.kind, plan.focus, of_profile);
    struct draft *shared =
        stack_supply_recall(supply, &step, key, &(struct draft_order){profile, plan}, error);
    if (!shared || !stack_view_is_upward(plan.kind))
        return shared;
    return *own = draft_copy(shared);
}
