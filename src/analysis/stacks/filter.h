// What a user asks of the stack engine before any view: which samples, and how to simplify their
// stacks. It needs no trace, so bad patterns are refused before one is read.
#pragma once

#include "analysis/stacks/pattern.h"
#include "analysis/stacks/time_range.h"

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
    double fold_percent;
    struct time_range range;
    const bool *threads; // borrowed: a flag for each thread, or NULL for all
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

struct group_preset {
    const char *name;
    const char *summary;
    enum rule_scope scope;
    const char *groups;
};

// Ends with an entry whose name is NULL.
extern const struct group_preset group_presets[];
