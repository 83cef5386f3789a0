// Every event of a listing in its order, for reading by row. A row takes 16 bytes of memory in
// time order and 8 in another, and up to about 40 until they are settled.
#pragma once

#include "query/events_ranking.h"
#include "query/events_spool.h"
#include "query/time_list.h"

// Zeroed, it is empty.
struct event_pages {
    struct event_spool spool;
    VECTOR(uint64_t) places; // in the spool, by row once they are settled
    time_list times_ns;      // likewise, but then empty if there were keys

    VECTOR(uint32_t) key_ids;                  // empty without keys
    VECTOR(struct value) keys;                 // each distinct one
    struct id_map key_by_bits[VALUE_TEXT + 1]; // by kind
    struct intern_table texts;
};

void event_pages_deinit(struct event_pages *pages);

// Either every event has a key, or none. It is quickest if they come in time order.
void event_pages_add(struct event_pages *pages, const struct event *event, const struct value *key);

// Puts the rows in the order that the ranking would, or without keys in time order. Fails if the
// events could not be kept.
bool event_pages_settle(struct event_pages *pages, const struct event_ranking *ranking,
                        GError **error);
