// Writes the patterns and group rules that act on one row: see docs/stacks.md.
#pragma once

#include "analysis/stacks/name_rules.h"

// Each is NULL where there is none.
struct label_patterns {
    const char *pattern; // matches the label's frames and no others
    const char *group_rule, *entry_rule;
    const char *ungroup_rule;
};

// It keeps what it has written, so one thread uses it at a time.
typedef struct name_patterns name_patterns;

// The table and the rules must outlive it.
struct name_patterns *name_patterns_new(const struct stack_table *table,
                                        const struct name_rules *rules);
void name_patterns_free(struct name_patterns *patterns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(name_patterns, name_patterns_free)

const struct label_patterns *name_patterns_of(struct name_patterns *patterns, label_id label);
