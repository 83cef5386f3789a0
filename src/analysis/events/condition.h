// A test of one field, such as "Depth>=2": see docs/events.md.
#pragma once

#include "analysis/events/event_key.h"
#include "analysis/stacks/pattern.h"

enum comparison {
    COMPARE_EQUAL,
    COMPARE_LESS,
    COMPARE_AT_MOST,
    COMPARE_GREATER,
    COMPARE_AT_LEAST,
    COMPARE_MATCH,
};

struct condition {
    struct event_key key;
    enum comparison comparison;
    bool is_negated;
    const char *text; // that the field is compared with
    bool is_number;
    long double number; // which holds every 64-bit integer exactly
    double real;
    struct pattern *pattern;

    bool is_comparable;              // with the field of some type
    const struct event_field *field; // of some type
};

// Deinit it even after an error, which is ERROR_USAGE.
bool condition_parse(struct condition *condition, const char *text, GError **error);
// A trigger's FieldFilter, which names only fields, and has a regular expression after a ~.
bool condition_parse_live(struct condition *condition, const char *text, GError **error);
void condition_deinit(struct condition *condition);

// Comes before the first event of a type is tested. False if the type lacks the field.
bool condition_bind(struct condition *condition, const struct event_type *type);

// Fails if types have the field, and none can be compared with the value.
bool condition_verify(const struct condition *condition, GError **error);

// A list passes if any element does; a negated test, if none does. It is also false, with an error,
// if a pattern takes too long.
bool condition_holds(struct condition *condition, const struct trace *trace,
                     struct decoder *decoder, GError **error);
