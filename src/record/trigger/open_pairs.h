// The starts of one process that await their stops, by any bytes that the two have in common.
// Zeroed, it has none.
#pragma once

#include "model/event.h"

#include <glib.h>

struct open_pair {
    int64_t time_ns;
    uint32_t tid;
    const struct event_type *type; // NULL for a start that does not count, or a stop
    struct bytes payload;

    struct bytes id;
    GQueue *queue;
    GList link;
};

struct open_pairs {
    GHashTable *by_id;
    GQueue starts;  // oldest first, like the others
    GQueue ignored; // starts that do not count
    GQueue stops;   // that came without a start
    size_t size_bytes;
};

void open_pairs_deinit(struct open_pairs *pairs);

// Copies the start's id and payload. It takes the place of an open one with its id. If its stop has
// overtaken it, it is not kept, and this gives the stop's time; otherwise INT64_MIN.
int64_t open_pairs_start(struct open_pairs *pairs, const struct open_pair *start);

// Gives the start, which the caller frees; or NULL.
struct open_pair *open_pairs_stop(struct open_pairs *pairs, struct bytes id, int64_t time_ns);

// Forgets the starts that count from before one time, and all else from before another.
void open_pairs_expire(struct open_pairs *pairs, int64_t starts_until_ns, int64_t rest_until_ns);

// NULL if no start that counts is open.
static inline const struct open_pair *open_pairs_oldest(const struct open_pairs *pairs)
{
    return pairs->starts.head ? pairs->starts.head->data : NULL;
}
