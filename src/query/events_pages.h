// Every event of a listing in its order, for reading by row. A row takes 8 bytes of memory, and
// about 40 until they are settled.
#pragma once

#include "query/events_ranking.h"
#include "query/events_spool.h"

// Zeroed, it is empty.
struct event_pages {
    struct event_spool spool;
    VECTOR(uint64_t) places; // in the spool, by row once they are settled

    VECTOR(int64_t) times_ns;
    VECTOR(uint32_t) key_ids;                  // empty without keys
    VECTOR(struct value) keys;                 // each distinct one
    struct id_map key_by_bits[VALUE_TEXT + 1]; // by kind
    struct intern_table texts;
};

void event_pages_deinit(struct event_pages *pages);

// Either every event has a key, or none. It is quickest if they come in time order.
void event_pages_add(struct event_pages *pages, const struct event *event, const struct value *key);

// Puts the rows in the order that the ranking would; without keys, the time is their key. Fails if
// the events could not be kept.
bool event_pages_settle(struct event_pages *pages, const struct event_ranking *ranking,
                        GError **error);
