// Frame names shortened for reading, and recognised again when a user types one back.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The name as printable text of at most `width` columns. It gives up, in this order: the namespaces
// of arguments (always), generics, its own namespace, the arguments, the start of the module, and
// then the middle. A type gives up the namespaces of its generic arguments, the start of its
// module, its own namespace, the module, and then the middle. The caller frees it.
char *short_name(const char *name, size_t width);

// For a name whose short_name is also another's: the whole name if it fits, and otherwise a short
// one that ends in a tag such as " #3fa9c".
char *short_name_distinct(const char *name, size_t width);

// Whether one of the above gives `text` for this name, at some width.
bool short_name_stands_for(const char *text, const char *name);
