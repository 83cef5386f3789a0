#include "query/events_pages.h"

struct timed_row {
    int64_t time_ns;
    uint64_t place;
    uint32_t key_id;
};

static void keys_deinit(struct event_pages *pages)
{
    vector_deinit(&pages->key_ids);
    vector_deinit(&pages->keys);
    intern_table_deinit(&pages->texts);
}

static void lookups_deinit(struct event_pages *pages)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pages->key_by_bits); i++)
        id_map_deinit(&pages->key_by_bits[i]);
}

void event_pages_deinit(struct event_pages *pages)
{
    event_spool_deinit(&pages->spool);
    vector_deinit(&pages->places);
    vector_deinit(&pages->times_ns);
    lookups_deinit(pages);
    keys_deinit(pages);
}

static uint32_t key_id_of(struct event_pages *pages, struct value key)
{
    if (key.kind == VALUE_TEXT)
        key.text = interned_text(&pages->texts, intern_text(&pages->texts, key.text));
    uint32_t *id = id_map_place(&pages->key_by_bits[key.kind],
                                key.kind == VALUE_TEXT ? (uintptr_t)key.text : key.integer);
    if (*id == NO_ID) {
        *id = (uint32_t)pages->keys.count;
        vector_push(&pages->keys, key);
    }
    return *id;
}

void event_pages_add(struct event_pages *pages, const struct event *event, const struct value *key)
{
    vector_push(&pages->places, event_spool_add(&pages->spool, event));
    vector_push(&pages->times_ns, event->time_ns);
    if (key)
        vector_push(&pages->key_ids, key_id_of(pages, event_ranking_key(*key)));
}

static int compare_times(const void *left, const void *right)
{
    const struct timed_row *a = left, *b = right;
    return compare_values(a->time_ns, b->time_ns) ?: compare_values(a->place, b->place);
}

// A scan in time order leaves out of place only what is far out of place in the file.
static void order_by_time(struct event_pages *pages)
{
    if (time_list_is_ordered(&pages->times_ns))
        return;
    size_t count = pages->places.count;
    bool has_keys = pages->key_ids.count > 0;
    g_autofree struct timed_row *rows = g_new(struct timed_row, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = (struct timed_row){pages->times_ns.items[i], pages->places.items[i],
                                     has_keys ? pages->key_ids.items[i] : 0};
    qsort(rows, count, sizeof *rows, compare_times);
    for (size_t i = 0; i < count; i++) {
        pages->times_ns.items[i] = rows[i].time_ns;
        pages->places.items[i] = rows[i].place;
        if (has_keys)
            pages->key_ids.items[i] = rows[i].key_id;
    }
}

struct key_order {
    const struct event_ranking *ranking;
    const struct value *keys;
};

static int compare_key_ids(const void *left, const void *right, void *state)
{
    const struct key_order *order = state;
    return event_ranking_compare(order->ranking, order->keys[*(const uint32_t *)left],
                                 order->keys[*(const uint32_t *)right]);
}

// By key: its place in the order, which equal keys of different kinds share.
static uint32_t *ranks_find(const struct event_pages *pages, const struct event_ranking *ranking)
{
    size_t count = pages->keys.count;
    struct key_order order = {ranking, pages->keys.items};
    g_autofree uint32_t *ids = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = i;
    qsort_r(ids, count, sizeof *ids, compare_key_ids, &order);
    uint32_t *ranks = g_new(uint32_t, count);
    for (uint32_t i = 0, rank = 0; i < count; i++) {
        rank += i > 0 && compare_key_ids(&ids[i - 1], &ids[i], &order) != 0;
        ranks[ids[i]] = rank;
    }
    return ranks;
}

// Only distinct keys are compared. The rows are then dealt out by rank, which keeps ties in order.
static void order_by_key(struct event_pages *pages, const struct event_ranking *ranking)
{
    size_t count = pages->places.count;
    g_autofree uint32_t *ranks = ranks_find(pages, ranking);
    g_autofree size_t *starts = g_new0(size_t, pages->keys.count + 1);
    for (size_t i = 0; i < count; i++)
        starts[ranks[pages->key_ids.items[i]] + 1]++;
    for (size_t i = 0; i < pages->keys.count; i++)
        starts[i + 1] += starts[i];
    uint64_t *places = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        places[starts[ranks[pages->key_ids.items[i]]]++] = pages->places.items[i];
    g_free(pages->places.items);
    pages->places.items = places;
    pages->places.capacity = count;
}

bool event_pages_settle(struct event_pages *pages, const struct event_ranking *ranking,
                        GError **error)
{
    if (pages->spool.failure) {
        g_propagate_error(error, g_steal_pointer(&pages->spool.failure));
        return false;
    }
    lookups_deinit(pages);
    order_by_time(pages);
    if (pages->keys.count > 0)
        vector_deinit(&pages->times_ns);
    if (pages->keys.count > 1)
        order_by_key(pages, ranking);
    keys_deinit(pages);
    return true;
}
