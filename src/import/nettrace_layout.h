// Event types, and their layouts, from what a NetTrace stream declares.
#pragma once

#include "base/arena.h"
#include "formats/nettrace/records.h"
#include "model/event.h"

// `fields` is a version 6 FieldDescriptions. NULL if it is empty or cannot be understood.
const struct event_layout *nettrace_layout_of(struct bytes fields, struct arena *arena);

// Sets all but the index and the count. What the type points to lives in the arena.
void nettrace_type_init(struct event_type *type, const struct nettrace_metadata *metadata,
                        uint32_t pointer_size, struct arena *arena);
