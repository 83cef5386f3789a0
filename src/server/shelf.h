// Named items that the user saves, in a folder that only the user can read. Each is a file of its
// own, replaced at once, so that several servers can share a shelf with no lock.
#pragma once

#include "base/error.h"

#include <jansson.h>

// An item is an object with the texts `name`, `state` and `text`.
bool shelf_put(const char *folder, json_t *item, GError **error);

// The item need not be there.
bool shelf_remove(const char *folder, const char *name, GError **error);

// An array of the items, in order of name. A file that holds no item is skipped, and neither this
// nor the two above change it.
json_t *shelf_list(const char *folder);
