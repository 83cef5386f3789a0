#include "record/trigger/open_pairs.h"

// Past this, starts are dropped. The older ones that stay would be overdue first.
enum {
    ROOM_BYTES = 64 << 20
};

// FNV-1a.
static guint id_hash(const void *pointer)
{
    const struct bytes *id = pointer;
    guint hash = 2166136261U;
    for (size_t i = 0; i < id->size; i++)
        hash = (hash ^ id->data[i]) * 16777619U;
    return hash;
}

static gboolean ids_equal(const void *a, const void *b)
{
    return bytes_equal(*(const struct bytes *)a, *(const struct bytes *)b);
}

void open_pairs_deinit(struct open_pairs *pairs)
{
    g_clear_pointer(&pairs->by_id, g_hash_table_unref);
}

static size_t size_of(const struct open_pair *pair)
{
    return sizeof *pair + pair->id.size + pair->payload.size;
}

static struct open_pair *pair_take(struct open_pairs *pairs, struct bytes id)
{
    if (!pairs->by_id)
        pairs->by_id = g_hash_table_new_full(id_hash, ids_equal, NULL, g_free);
    void *found = NULL;
    if (!g_hash_table_steal_extended(pairs->by_id, &id, NULL, &found))
        return NULL;
    struct open_pair *pair = found;
    g_queue_unlink(pair->queue, &pair->link);
    pairs->size_bytes -= size_of(pair);
    return pair;
}

static struct bytes bytes_copy(uint8_t *room, struct bytes bytes)
{
    return (struct bytes){bytes.size > 0 ? memcpy(room, bytes.data, bytes.size) : room, bytes.size};
}

static void pair_add(struct open_pairs *pairs, GQueue *queue, const struct open_pair *like)
{
    if (pairs->size_bytes > ROOM_BYTES)
        return;
    struct open_pair *pair = g_malloc(size_of(like));
    *pair = *like;
    pair->id = bytes_copy((uint8_t *)(pair + 1), like->id);
    pair->payload = bytes_copy((uint8_t *)(pair + 1) + like->id.size, like->payload);
    pair->queue = queue;
    pair->link = (GList){pair};
    GList *before = queue->tail;
    while (before && ((struct open_pair *)before->data)->time_ns > pair->time_ns)
        before = before->prev;
    g_queue_insert_after_link(queue, before, &pair->link);
    g_hash_table_insert(pairs->by_id, &pair->id, pair);
    pairs->size_bytes += size_of(pair);
}

int64_t open_pairs_start(struct open_pairs *pairs, const struct open_pair *start)
{
    g_autofree struct open_pair *known = pair_take(pairs, start->id);
    if (known && known->queue == &pairs->stops && known->time_ns >= start->time_ns)
        return known->time_ns;
    pair_add(pairs, start->type ? &pairs->starts : &pairs->ignored, start);
    return INT64_MIN;
}

struct open_pair *open_pairs_stop(struct open_pairs *pairs, struct bytes id, int64_t time_ns)
{
    struct open_pair *known = pair_take(pairs, id);
    if (known && known->queue != &pairs->stops)
        return known;
    g_free(known);
    pair_add(pairs, &pairs->stops, &(struct open_pair){time_ns, .id = id});
    return NULL;
}

static void queue_expire(struct open_pairs *pairs, const GQueue *queue, int64_t until_ns)
{
    while (queue->head && ((struct open_pair *)queue->head->data)->time_ns < until_ns)
        g_free(pair_take(pairs, ((struct open_pair *)queue->head->data)->id));
}

void open_pairs_expire(struct open_pairs *pairs, int64_t starts_until_ns, int64_t rest_until_ns)
{
    queue_expire(pairs, &pairs->starts, starts_until_ns);
    queue_expire(pairs, &pairs->ignored, rest_until_ns);
    queue_expire(pairs, &pairs->stops, rest_until_ns);
}
