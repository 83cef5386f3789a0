// What a filter's patterns make of each name in a stack table. This is the only step that runs
// patterns; the later ones work on ids. The rules are immutable, and do not point into the filter.
#pragma once

#include "analysis/stacks/filter.h"
#include "analysis/stacks/include_sets.h"
#include "model/stack_table.h"
#include "model/watch.h"

// A label is a name as it is displayed. Frames with the same label share a row.
typedef uint32_t label_id;

enum {
    LABEL_ROOT = 0
}; // the top of the tree, distinct from any frame called "ROOT"

struct label {
    const char *text;
    uint64_t hash;        // of the text
    enum frame_kind kind; // of the first name that it stands for
    bool is_mixed;        // others are of another kind
    bool is_gc;           // all are the garbage collector's
};

struct name_rule {
    label_id label;
    label_id group; // merges into a caller of this group; NO_ID: only into the very same frame
    include_set includes;
    bool is_grouped; // by a rule
    bool is_excluded, is_folded;
    bool is_broken, is_code, is_unnamed; // of the name itself, before grouping
};

struct name_rules {
    struct name_rule *by_name;
    VECTOR(struct label) labels;
    struct include_sets include_sets;
    struct intern_table label_texts;
};

typedef struct name_rules name_rules;

// `watch` may be NULL.
bool name_rules_new(const struct stack_table *table, const struct stack_filter *filter,
                    struct watch *watch, struct name_rules **rules, GError **error);
void name_rules_free(struct name_rules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(name_rules, name_rules_free)

size_t name_rules_size(const struct name_rules *rules);

// The label with exactly this text, or NO_ID. It is LABEL_ROOT only if no frame is called "ROOT".
label_id name_rules_label(const struct name_rules *rules, const char *text);

// Sets a flag for each label that any entry of a list of patterns matches. None matches LABEL_ROOT.
bool name_rules_search(const struct name_rules *rules, const char *list, struct watch *watch,
                       bool *is_found, GError **error);
