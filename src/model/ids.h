// Ids are indexes into the table that their name says. NO_ID stands for none.
#pragma once

#include "base/id_map.h"

typedef uint32_t process_id;    // not the pid, which a system reuses
typedef uint32_t thread_id;     // not the tid
typedef uint32_t event_type_id; // not the provider's own event id
typedef uint32_t name_id;
typedef uint32_t frame_id;
typedef uint32_t stack_id;

enum {
    NS_PER_MS = 1000000
};
