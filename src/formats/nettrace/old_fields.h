// The field lists of versions 3 to 5, rewritten as version 6 has them, so that the rest of the
// program knows one encoding.
#pragma once

#include "base/arena.h"
#include "base/cursor.h"

// `is_sized` is for the list in a version 5 tag, whose fields start with their size and name.
// Gives no bytes for a list that is damaged, or that version 6 cannot express.
struct bytes nettrace_old_fields_convert(struct cursor *in, bool is_sized, struct arena *arena);
