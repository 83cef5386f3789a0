// Builds stack sources from text, and runs the engine on them.
#pragma once

#include "analysis/stacks/view.h"

// "/lib/a.so!f" is code, "a!?" is code without a symbol, and "a!f@2" is a second place in a!f.
// "BROKEN", "Process..." and "Thread..." are what they say, and any other name is a label.
frame_id build_frame(struct stack_source *source, const char *name);

// Frames are separated by ";", outermost first.
stack_id build_stack(struct stack_source *source, const char *frames);
void build_root(struct stack_source *source, thread_id thread, const char *frames);
void build_sample(struct stack_source *source, thread_id thread, const char *frames, double time_ms,
                  double metric);

// "Main;A 4, Main 2": the samples are a millisecond apart.
struct stack_source *source_of(const char *samples);

struct settings {
    const char *group, *preset, *fold, *include, *exclude;
    double fold_percent;
    const struct time_range *range;
    const bool *threads, *sites;
    enum stack_view_kind kind;
    bool is_copied; // an upward draft is, as a memo shares it
    const char *focus;
    const char *open, *find;
    struct stack_view_options view;
};

#define VIEW(view_kind) .kind = (view_kind), .view = {.order = ORDER_INCLUSIVE}

typedef struct outcome {
    struct sample_index *whole_index, *index;
    struct name_rules *rules;
    struct stack_profile *profile;
    struct draft *draft;
    struct stack_view view;
    struct stack_row *rows;
    when_text *whens;
    size_t row_count;
} outcome;

struct outcome outcome_of(const struct stack_source *source, struct settings settings);
void outcome_deinit(struct outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(outcome, outcome_deinit)

const char *outcome_name(const struct outcome *outcome, size_t row);

// The first row of that name, which must exist.
const struct stack_row *outcome_row(const struct outcome *outcome, const char *name);

const char *outcome_when(const struct outcome *outcome, const char *name);

// Checks the rows against "name inclusive/exclusive, ...". A "." for each level of a tree, or "<"
// for a caller and ">" for a callee, comes before the name.
void assert_rows(const struct stack_source *source, struct settings settings, const char *expected);

// Checks what becomes of one stack: its frames, or "discarded".
void assert_becomes(const char *frames, struct settings settings, const char *expected);

#define assert_near(actual, expected)                                                              \
    do {                                                                                           \
        double actual_ = (actual), expected_ = (expected);                                         \
        if (actual_ != expected_ && !(fabs(actual_ - expected_) <= 1e-9 * (1 + fabs(expected_))))  \
            fail_msg("%s is %.17g, not %.17g", #actual, actual_, expected_);                       \
    } while (0)
