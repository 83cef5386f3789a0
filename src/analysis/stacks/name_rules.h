// What a filter's patterns make of each name in a stack table. This is the only step that runs
// patterns; the later ones work on ids.
#pragma once

#include "analysis/stacks/filter.h"
#include "analysis/stacks/include_sets.h"

// A label is a name as it is displayed. Frames with the same label share a row.
typedef uint32_t label_id;

enum {
    LABEL_ROOT = 0
}; // the top of the tree, distinct from any frame called "ROOT"

struct label {
    const char *text;
    enum frame_kind kind; // of the first name that it stands for
};

struct name_rule {
    label_id label;
    label_id group; // merges into a caller of this group; NO_ID: only into the very same frame
    include_set includes;
    bool is_excluded, is_folded;
    bool is_broken, is_code, is_unnamed; // of the name itself, before grouping
};

struct name_rules {
    struct name_rule *by_name;
    VECTOR(struct label) labels;
    struct include_sets include_sets;
    struct intern_table label_texts;
};

// Call name_rules_deinit even after a failure.
bool name_rules_init(struct name_rules *rules, const struct stack_table *table,
                     const struct stack_filter *filter, GError **error);
void name_rules_deinit(struct name_rules *rules);
