// Choosing among the names of one function.
#pragma once

#include <stdbool.h>

enum native_binding {
    BINDING_GLOBAL,
    BINDING_WEAK,
    BINDING_LOCAL
};

struct native_alias {
    const char *name;
    enum native_binding binding;
};

// Whether a programmer is likelier to know the function as `a` than as `b`.
bool native_alias_is_better(struct native_alias a, struct native_alias b);
