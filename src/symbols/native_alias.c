#include "symbols/native_alias.h"

#include "base/vector.h"

#include <string.h>

bool native_alias_is_better(struct native_alias a, struct native_alias b)
{
    // Underscores count before weakness, since a C library's public name is often a weak alias of
    // a reserved one.
    int order = compare_values(a.binding == BINDING_LOCAL, b.binding == BINDING_LOCAL);
    if (order == 0)
        order = compare_values(strspn(a.name, "_"), strspn(b.name, "_"));
    if (order == 0)
        order = compare_values(a.binding, b.binding);
    if (order == 0)
        order = compare_values(strlen(a.name), strlen(b.name));
    if (order == 0)
        order = strcmp(a.name, b.name);
    return order < 0;
}
