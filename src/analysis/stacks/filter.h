// The patterns that choose samples and simplify their stacks. They need no trace, so bad ones are
// refused before it is read.
#pragma once

#include "analysis/stacks/pattern.h"
#include "base/vector.h"

enum rule_scope {
    SCOPE_ALL,
    SCOPE_CODE,  // never a process, a thread or a label, whatever text they hold
    SCOPE_ROOTS, // processes and threads
};

struct group_rule {
    struct pattern *pattern;
    char *template;
    bool is_entry;
    enum rule_scope scope;
};

typedef VECTOR(struct pattern *) pattern_list;

struct stack_filter {
    VECTOR(struct group_rule) groups;
    pattern_list folds, includes, excludes;
};

typedef struct stack_filter stack_filter;

// Keeps every sample and changes no stack.
struct stack_filter *stack_filter_new(void);
void stack_filter_free(struct stack_filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stack_filter, stack_filter_free)

// These append the entries of a list that ";" separates. Empty entries are ignored.
bool stack_filter_add_groups(struct stack_filter *filter, const char *list, enum rule_scope scope,
                             GError **error);
bool pattern_list_add(pattern_list *patterns, const char *list, GError **error);
void pattern_list_deinit(pattern_list *patterns);

// Sets `is_match` if any of the patterns matches, and never clears it.
bool pattern_list_match(const pattern_list *patterns, const char *text, bool *is_match,
                        GError **error);

struct group_preset {
    const char *name;
    const char *summary;
    enum rule_scope scope;
    const char *groups;
};

// Ends with an entry whose name is NULL.
extern const struct group_preset group_presets[];
