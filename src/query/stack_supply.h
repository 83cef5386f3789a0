// The steps from a stack source to a draft, each from the query's memo. A change of pattern reuses
// the index, one of range the name rules, one of focus the profile, and opening a node the draft.
// The result holds whatever is given.
#pragma once

#include "analysis/stacks/view.h"
#include "query/common.h"

typedef struct stack_supply {
    const struct query *query;
    struct trace *trace;
    struct result *result;

    // Which samples there are.
    const struct sample_index *index;
    const bool *threads, *sites;
    char *key;                 // tells them from any others
    const char *drilled_names; // or NULL
} stack_supply;

void stack_supply_deinit(struct stack_supply *supply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stack_supply, stack_supply_deinit)

struct supply_step {
    const char *name;
    // Gives NULL on failure. The thing may point into all that the result holds.
    void *(*make)(const struct stack_supply *supply, const void *input, size_t *size_bytes,
                  GError **error);
    GDestroyNotify free;
};

void *stack_supply_recall(const struct stack_supply *supply, const struct supply_step *step,
                          const char *key, const void *input, GError **error);

// Comes first.
bool stack_supply_index(struct stack_supply *supply, const struct stack_source *source,
                        GError **error);

// The samples under the patterns of `patterns`, which need not be the supply's query.
const struct stack_profile *stack_supply_profile(const struct stack_supply *supply,
                                                 const struct query *patterns, GError **error);

// A draft of that profile, or of its joined form. One that is not shared is also put in `own`, for
// the caller to free.
struct draft *stack_supply_draft(const struct stack_supply *supply, const struct query *patterns,
                                 const struct stack_profile *profile, struct draft_plan plan,
                                 struct draft **own, GError **error);
