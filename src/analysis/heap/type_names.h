// What the rows of a heap's lists call its types: "MODULE-FILE-NAME!TYPE", or "TYPE" if it has no
// module. Types of one name are one row. The names are immutable, and do not point into the graph.
#pragma once

#include "base/intern.h"
#include "model/heap_graph.h"
#include "model/watch.h"

typedef uint32_t type_name_id;

struct type_names {
    type_name_id *by_type;
    struct intern_table texts;
};

void type_names_init(struct type_names *names, const struct heap_graph *graph, bool has_buckets);
void type_names_deinit(struct type_names *names);

static inline uint32_t type_names_count(const struct type_names *names)
{
    return (uint32_t)names->texts.values.count;
}

static inline const char *type_names_text(const struct type_names *names, type_name_id name)
{
    return interned_text(&names->texts, name);
}

static inline type_name_id type_name_of_node(const struct type_names *names,
                                             const struct heap_graph *graph, heap_node_id node)
{
    return names->by_type[graph->node_types.items[node]];
}

static inline const char *type_names_node_text(const struct type_names *names,
                                               const struct heap_graph *graph, heap_node_id node)
{
    return type_names_text(names, type_name_of_node(names, graph, node));
}

const char *type_name_without_module(const char *name);

// Leaves "List<Int32[]>", with no module either, and gives `name`.
char *type_name_drop_namespaces(char *name);

// Turns "[static var Shop.<Feed>k__BackingField]" into "[static var Shop.Feed]". False, with
// nothing changed, unless the root is a property's.
bool type_name_drop_backing_field(char *root);

// Of the task that holds a waiting async method's variables: "Shop.Cart+<Load". Otherwise empty.
struct bytes type_name_async_method(const char *name);

// Whether it is a building block, which says little of whose the memory is.
bool type_name_is_of_the_framework(const char *name);

// Sets a flag for the type that `text` names, with or without its module and namespaces, or else
// for each that it matches as a pattern. `watch` may be NULL.
bool type_names_choose(const struct type_names *names, const char *text, struct watch *watch,
                       bool *is_chosen, GError **error);
