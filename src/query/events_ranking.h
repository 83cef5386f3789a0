// Keeps the first few events of an order, in memory that follows their number and not the trace's.
#pragma once

#include "query/result.h"

struct ranked_event {
    struct value key;
    uint64_t sequence;
    struct event event; // without its stack
};

// Set the first three members, and zero the rest. Events without a key come last, and those with
// the same key in time order.
struct event_ranking {
    size_t limit; // 0 keeps all
    bool numbers_descend, text_descends;

    VECTOR(struct ranked_event) events;
    uint64_t offered_count;
    bool is_full; // so events.items[limit - 1] is the one to beat
    struct arena copies;
};

void event_ranking_deinit(struct event_ranking *ranking);

// What a value is ranked by: a list by its length, and UNDEFINED if it has no order.
struct value event_ranking_key(struct value value);

// Of two such keys, as qsort wants it.
int event_ranking_compare(const struct event_ranking *ranking, struct value a, struct value b);

// Copies the event and the key if they may be among the first.
void event_ranking_offer(struct event_ranking *ranking, const struct event *event,
                         struct value key);

// Puts `events` in order, and cuts them to the limit.
void event_ranking_settle(struct event_ranking *ranking);
