#include "query/memo.h"

enum {
    ENTRY_LIMIT = 256,
    WAIT_STEP_US = 20000,
};

struct memo_entry {
    const struct memo_kind *kind;
    char *key;
    struct trace *trace;
    void *value;
    size_t size_bytes;
    bool is_building;
    atomic_bool is_dropped; // by its memo
    unsigned waiter_count;
    struct watch *builder; // while it is being built; may be NULL
};

struct memo {
    GMutex lock;
    GCond has_built;
    GQueue entries; // the most recently used first
    size_t budget_bytes;
};

static void entry_deinit(void *pointer)
{
    struct memo_entry *entry = pointer;
    if (entry->value)
        entry->kind->free(entry->value);
    trace_free(entry->trace);
    g_free(entry->key);
}

struct memo_entry *memo_entry_acquire(struct memo_entry *entry)
{
    return g_atomic_rc_box_acquire(entry);
}

void memo_entry_release(struct memo_entry *entry)
{
    if (entry)
        g_atomic_rc_box_release_full(entry, entry_deinit);
}

void *memo_entry_value(const struct memo_entry *entry)
{
    return entry->value;
}

void memo_entries_deinit(memo_entries *entries)
{
    while (entries->count > 0)
        memo_entry_release(entries->items[--entries->count]);
    vector_deinit(entries);
}

struct memo *memo_new(size_t budget_bytes)
{
    struct memo *made = g_new0(struct memo, 1);
    g_mutex_init(&made->lock);
    g_cond_init(&made->has_built);
    made->budget_bytes = budget_bytes;
    return made;
}

void memo_free(struct memo *memo)
{
    if (!memo)
        return;
    g_queue_clear_full(&memo->entries, (GDestroyNotify)memo_entry_release);
    g_cond_clear(&memo->has_built);
    g_mutex_clear(&memo->lock);
    g_free(memo);
}

// Moves it to the front.
static struct memo_entry *entry_find(struct memo *memo, const struct memo_kind *kind,
                                     const char *key)
{
    for (GList *link = memo->entries.head; link; link = link->next) {
        struct memo_entry *entry = link->data;
        if (entry->kind == kind && strcmp(entry->key, key) == 0) {
            g_queue_unlink(&memo->entries, link);
            g_queue_push_head_link(&memo->entries, link);
            return entry;
        }
    }
    return NULL;
}

// The builder goes on for as long as we wait, and its progress is ours.
static void entry_await(struct memo *memo, struct memo_entry *entry, struct watch *watch)
{
    g_autoptr(memo_entry) held = g_atomic_rc_box_acquire(entry);
    if (held->builder)
        held->builder->dependants++;
    held->waiter_count++;
    while (held->is_building && watch_check(watch, NULL)) {
        if (watch && held->builder)
            watch->progress = held->builder->progress;
        g_cond_wait_until(&memo->has_built, &memo->lock, g_get_monotonic_time() + WAIT_STEP_US);
    }
    held->waiter_count--;
    if (held->builder)
        held->builder->dependants--;
}

static size_t entry_cost_bytes(const struct memo_entry *entry)
{
    size_t size_bytes = entry->size_bytes;
    const memo_entries *held = entry->kind->held ? entry->kind->held(entry->value) : NULL;
    for (size_t i = 0; held && i < held->count; i++)
        size_bytes += held->items[i]->is_dropped ? held->items[i]->size_bytes : 0;
    return size_bytes;
}

// Spares the newest entry whatever its size. Gives those that must go, to be released unlocked.
static GSList *entries_evict(struct memo *memo, const struct memo_entry *newest)
{
    GSList *evicted = NULL;
    size_t size_bytes = 0, count = 0;
    for (GList *link = memo->entries.head, *next; link; link = next) {
        struct memo_entry *entry = link->data;
        next = link->next;
        if (entry == newest || entry->is_building || entry->waiter_count > 0)
            continue;
        size_t cost_bytes = entry_cost_bytes(entry);
        if (++count < ENTRY_LIMIT && size_bytes + cost_bytes <= memo->budget_bytes) {
            size_bytes += cost_bytes;
        } else {
            entry->is_dropped = true;
            evicted = g_slist_prepend(evicted, entry);
            g_queue_delete_link(&memo->entries, link);
        }
    }
    return evicted;
}

static struct memo_entry *entry_new(const struct memo_kind *kind, const char *key,
                                    struct trace *trace)
{
    struct memo_entry *entry = g_atomic_rc_box_new(struct memo_entry);
    *entry = (struct memo_entry){kind, g_strdup(key), trace_ref(trace)};
    return entry;
}

// Gives a built entry, or else a new one that the caller must build; NULL if the watch stopped it.
static struct memo_entry *entry_claim(struct memo *memo, const struct memo_kind *kind,
                                      const char *key, struct trace *trace, bool *is_new,
                                      GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memo->lock);
    (void)locker;
    struct memo_entry *entry;
    while ((entry = entry_find(memo, kind, key)) && entry->is_building) {
        if (!watch_check(trace->watch, error))
            return NULL;
        entry_await(memo, entry, trace->watch);
    }
    *is_new = !entry;
    if (*is_new) {
        entry = entry_new(kind, key, trace);
        entry->is_building = true;
        entry->builder = trace->watch;
        g_queue_push_head(&memo->entries, entry);
    }
    return g_atomic_rc_box_acquire(entry);
}

static void entry_publish(struct memo *memo, struct memo_entry *entry, size_t size_bytes,
                          bool is_built)
{
    g_mutex_lock(&memo->lock);
    if (entry->builder)
        entry->builder->dependants -= (int)entry->waiter_count;
    entry->builder = NULL;
    entry->is_building = false;
    entry->size_bytes = size_bytes;
    if (!is_built)
        g_queue_remove(&memo->entries, entry);
    GSList *gone = is_built ? entries_evict(memo, entry) : g_slist_prepend(NULL, entry);
    g_cond_broadcast(&memo->has_built);
    g_mutex_unlock(&memo->lock);
    g_slist_free_full(gone, (GDestroyNotify)memo_entry_release);
}

bool memo_recall(struct memo *memo, const struct memo_kind *kind, const char *key,
                 const void *input, struct trace *trace, struct memo_entry **recalled,
                 GError **error)
{
    bool is_new = true;
    g_autoptr(memo_entry) entry =
        memo ? entry_claim(memo, kind, key, trace, &is_new, error) : entry_new(kind, key, trace);
    if (!entry)
        return false;
    size_t size_bytes = 0;
    bool is_built = !is_new || kind->build(input, trace, &entry->value, &size_bytes, error);
    if (memo && is_new)
        entry_publish(memo, entry, size_bytes, is_built);
    if (is_built)
        *recalled = g_steal_pointer(&entry);
    return is_built;
}
