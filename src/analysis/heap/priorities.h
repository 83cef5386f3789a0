// Which types the spanning tree prefers as holders: PerfView's rules "PAT->NUMBER;...".
#pragma once

#include "analysis/stacks/pattern.h"
#include "model/heap_graph.h"
#include "model/watch.h"

// Priorities are whole numbers of these. Ones that differ by less are equal.
#define PRIORITY_UNIT 1e-7

struct priority_rule {
    struct pattern *pattern;
    int64_t priority;
};

typedef VECTOR(struct priority_rule) priority_rules;

// The rules of `text`, which may be NULL, then the defaults, and last one that gives 0 to all.
// Deinit them even after an error, which is ERROR_USAGE.
bool priority_rules_init(priority_rules *rules, const char *text, GError **error);
void priority_rules_deinit(priority_rules *rules);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(priority_rules, priority_rules_deinit)

// For each type, the index of the first rule that matches its frame's name or its own.
bool priority_rules_match(const priority_rules *rules, const struct heap_graph *graph,
                          struct watch *watch, uint32_t *rule_by_type, GError **error);
