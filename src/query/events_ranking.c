#include "query/events_ranking.h"

enum {
    LEAST_SPARE_EVENTS = 1024
};

void event_ranking_deinit(struct event_ranking *ranking)
{
    vector_deinit(&ranking->events);
    arena_deinit(&ranking->copies);
}

struct value event_ranking_key(struct value value)
{
    return value.kind == VALUE_LIST ? integer_value(value.group->count)
           : value_has_order(value) ? value
                                    : UNDEFINED;
}

int event_ranking_compare(const struct event_ranking *ranking, struct value a, struct value b)
{
    bool has_a = a.kind != VALUE_UNDEFINED, has_b = b.kind != VALUE_UNDEFINED;
    if (!has_a || !has_b)
        return has_b - has_a;
    bool is_text = a.kind == VALUE_TEXT;
    bool descends = is_text == (b.kind == VALUE_TEXT) &&
                    (is_text ? ranking->text_descends : ranking->numbers_descend);
    return descends ? value_compare(b, a) : value_compare(a, b);
}

static int compare_ranks(const void *left, const void *right, void *ranking)
{
    const struct ranked_event *a = left, *b = right;
    return event_ranking_compare(ranking, a->key, b->key) ?: compare_values(a->event.time_ns, b->event.time_ns) ?: compare_values(a->sequence, b->sequence);
}

static void keep(struct ranked_event *ranked, struct arena *arena)
{
    struct event *event = &ranked->event;
    ranked->key = value_copy(arena, ranked->key);
    event->payload = arena_copy(arena, event->payload);
    event->activity =
        (const struct event_activity *)arena_copy(arena, BYTES_OF(*event->activity)).data;
    event->stack = (struct event_stack){0};
}

void event_ranking_settle(struct event_ranking *ranking)
{
    if (ranking->events.count > 1)
        qsort_r(ranking->events.items, ranking->events.count, sizeof(struct ranked_event),
                compare_ranks, ranking);
    if (ranking->limit == 0 || ranking->events.count <= ranking->limit)
        return;
    ranking->events.count = ranking->limit;
    ranking->is_full = true;
    struct arena copies = {0};
    for (size_t i = 0; i < ranking->limit; i++)
        keep(&ranking->events.items[i], &copies);
    arena_deinit(&ranking->copies);
    ranking->copies = copies;
}

void event_ranking_offer(struct event_ranking *ranking, const struct event *event, struct value key)
{
    struct ranked_event ranked = {event_ranking_key(key), ranking->offered_count++, *event};
    if (ranking->is_full &&
        compare_ranks(&ranked, &ranking->events.items[ranking->limit - 1], ranking) > 0)
        return;
    keep(&ranked, &ranking->copies);
    vector_push(&ranking->events, ranked);
    if (ranking->limit > 0 && ranking->events.count / 2 >= MAX(ranking->limit, LEAST_SPARE_EVENTS))
        event_ranking_settle(ranking);
}
