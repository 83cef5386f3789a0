#include "server/kept_result.h"

#include "query/common.h"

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

static const memo_entries *kept_result_held(const void *value)
{
    return &((const struct kept_result *)value)->result->held;
}

static size_t table_size_bytes(const struct result *table)
{
    return table->added.count * sizeof(struct value) + table->state_bytes + table->arena.size_bytes;
}

static size_t result_size_bytes(const struct result *result)
{
    size_t size_bytes = table_size_bytes(result);
    for (size_t i = 0; i < result->parts.count; i++)
        size_bytes += table_size_bytes(result->parts.items[i].table);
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
    static const struct memo_kind kind = {"result", kept_result_build, kept_result_free,
                                          kept_result_held};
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
