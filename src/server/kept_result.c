#include "server/kept_result.h"

#include "query/common.h"

enum {
    // A result keeps alive what it was made from, which other results mostly share. Charging it a
    // part of that bounds what outlives the memo of sources.
    HELD_SHARE = 8,
    TEXT_BYTES = 16, // a guess, for each value that is stored
};

struct kept_result {
    GMutex lock;
    struct query *query; // a copy, since the result may point into it
    struct result *result;
};

static void kept_result_free(void *value)
{
    struct kept_result *kept = value;
    result_free(kept->result);
    query_free(kept->query);
    g_mutex_clear(&kept->lock);
    g_free(kept);
}

static size_t table_size_bytes(const struct result *table)
{
    return table->added.count * (sizeof(struct value) + TEXT_BYTES) + table->state_bytes +
           (table->order ? (table->row_count + table->hidden_count) * sizeof *table->order : 0);
}

static size_t result_size_bytes(const struct result *result)
{
    size_t size_bytes = table_size_bytes(result);
    for (size_t i = 0; i < result->parts.count; i++)
        size_bytes += table_size_bytes(result->parts.items[i].table);
    for (size_t i = 0; i < result->held.count; i++)
        size_bytes += memo_entry_size_bytes(result->held.items[i]) / HELD_SHARE;
    return size_bytes;
}

static bool kept_result_build(const void *input, struct trace *handle, void **value,
                              size_t *size_bytes, GError **error)
{
    struct kept_result *kept = *value = g_new0(struct kept_result, 1);
    g_mutex_init(&kept->lock);
    kept->query = query_copy(input);
    bool is_built =
        query_run(kept->query, handle, &kept->result, error) && result_collect(kept->result, error);
    handle->watch = NULL; // what was built outlives the asker and its watch
    *size_bytes = is_built ? result_size_bytes(kept->result) : 0;
    return is_built;
}

bool kept_result_recall(struct memo *results, const struct query *query, struct trace *handle,
                        struct memo_entry **entry, GError **error)
{
    static const struct memo_kind kind = {"result", kept_result_build, kept_result_free};
    g_autofree char *arguments = query_key(query, NULL);
    g_autofree char *key = g_strconcat(query->view->name, " ", arguments, NULL);
    return memo_recall(results, &kind, key, query, handle, entry, error);
}

const struct result *kept_result_lock(struct memo_entry *entry)
{
    struct kept_result *kept = memo_entry_value(entry);
    g_mutex_lock(&kept->lock);
    return kept->result;
}

void kept_result_unlock(struct memo_entry *entry)
{
    g_mutex_unlock(&((struct kept_result *)memo_entry_value(entry))->lock);
}
