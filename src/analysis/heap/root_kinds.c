#include "analysis/heap/root_kinds.h"

#include <string.h>

enum root_kind heap_root_kind(const struct heap_graph *graph, heap_node_id root)
{
    // The tools differ in case, spaces and number: "[pinning Handles]", "[PinnedHandle]".
    static const struct {
        const char *start;
        enum root_kind kind;
    } kinds[] = {
        {"[local var", ROOT_LOCAL},     {"[pinned local var", ROOT_LOCAL},
        {"[stack]", ROOT_LOCAL},        {"[strong", ROOT_HANDLE},
        {"[pinn", ROOT_HANDLE},         {"[finalizer", ROOT_FINALIZER},
        {"[dependent", ROOT_DEPENDENT}, {"[weak", ROOT_WEAK},
    };
    const struct heap_type *type = heap_node_type(graph, root);
    if (type->role == HEAP_STATIC_FIELD)
        return ROOT_STATIC_FIELD;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_ascii_strncasecmp(type->name, kinds[i].start, strlen(kinds[i].start)) == 0)
            return kinds[i].kind;
    }
    return ROOT_OTHER;
}
