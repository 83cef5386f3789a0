#include "query/result.h"

struct value list_value(struct arena *arena, size_t count)
{
    struct value_group *group = arena_new(arena, struct value_group, 1);
    *group = (struct value_group){arena_new(arena, struct value, count), NULL, count};
    return (struct value){VALUE_LIST, .group = group};
}

struct value record_value(struct arena *arena, size_t count)
{
    struct value_group *group = arena_new(arena, struct value_group, 1);
    *group = (struct value_group){arena_new(arena, struct value, count),
                                  arena_new(arena, const char *, count), count};
    return (struct value){VALUE_RECORD, .group = group};
}

// NOLINTNEXTLINE(misc-no-recursion): values nest no deeper than layouts
struct value value_copy(struct arena *arena, struct value value)
{
    if (value.kind == VALUE_TEXT)
        return text_value(arena_text(arena, value.text));
    if (value.kind != VALUE_LIST && value.kind != VALUE_RECORD)
        return value;
    const struct value_group *group = value.group;
    struct value copy = (value.kind == VALUE_LIST ? list_value : record_value)(arena, group->count);
    for (size_t i = 0; i < group->count; i++) {
        copy.group->items[i] = value_copy(arena, group->items[i]);
        if (value.kind == VALUE_RECORD)
            copy.group->names[i] = arena_text(arena, group->names[i]);
    }
    return copy;
}

bool value_has_order(struct value value)
{
    return value.kind >= VALUE_INTEGER && value.kind <= VALUE_TEXT &&
           !(value.kind == VALUE_REAL && isnan(value.number));
}

long double value_magnitude(struct value value)
{
    if (value.kind == VALUE_NUMBER || value.kind == VALUE_REAL)
        return value.number;
    return value.kind == VALUE_SIGNED ? (long double)value.signed_integer
                                      : (long double)value.integer;
}

int value_compare(struct value a, struct value b)
{
    if (a.kind == VALUE_TEXT || b.kind == VALUE_TEXT)
        return a.kind == b.kind ? strcmp(a.text, b.text) : compare_values(a.kind, b.kind);
    long double x = value_magnitude(a), y = value_magnitude(b);
    return compare_values(x, y);
}
