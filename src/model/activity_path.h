// EventSource packs an activity's place in the tree of activities into its id.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Whether the id is such a path, and so belongs to one activity. Any other may be shared.
bool activity_id_is_path(const uint8_t id[16]);
