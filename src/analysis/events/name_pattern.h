// A pattern for kinds of event. It matches whole parts of "Provider/Task/Opcode", so that
// "GC/Start" is that event alone and "GC" is all of the task's.
#pragma once

#include "analysis/stacks/pattern.h"
#include "model/event.h"

struct name_pattern {
    char *text;
    bool is_negated; // by a leading '!'
    bool is_regex;   // which matches anywhere
    struct pattern *pattern;
    bool leaves_out_nothing; // it is negated, and may be misspelt
};

// Deinit it even after an error, which is ERROR_USAGE.
bool name_pattern_init(struct name_pattern *pattern, const char *text, GError **error);
void name_pattern_deinit(struct name_pattern *pattern);

// These ignore the negation. They are also false, with an error, if matching takes too long.
bool name_pattern_matches(struct name_pattern *pattern, const struct event_type *type,
                          GError **error);

// Whether it matches an event in our schemas, so that it is no misspelling.
bool name_pattern_is_known(struct name_pattern *pattern, GError **error);
