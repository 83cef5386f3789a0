// Keeps what is costly to build from a trace, so that the next question about it need not scan the
// file again. The least recently used things go when their sizes pass a budget. Any thread may use
// a memo, so a thing does not change once it is built.
#pragma once

#include "model/trace.h"

typedef VECTOR(struct memo_entry *) memo_entries;

struct memo_kind {
    const char *name;

    // Sets `value` even when it fails, if there is anything to free. `size_bytes` may be rough. The
    // value may point into the trace, but not into `input`.
    bool (*build)(const void *input, struct trace *trace, void **value, size_t *size_bytes,
                  GError **error);
    void (*free)(void *value);

    // The entries, of any memo, that the value keeps alive. Once their own memo has dropped them,
    // they count as part of it. May be NULL.
    const memo_entries *(*held)(const void *value);
};

typedef struct memo memo;
typedef struct memo_entry memo_entry;

struct memo *memo_new(size_t budget_bytes);
void memo_free(struct memo *memo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(memo, memo_free)

// Finds the thing of this kind and key, builds it from `input`, or waits for the thread that is
// building it. A failure is not kept. Without a memo it is just built.
bool memo_recall(struct memo *memo, const struct memo_kind *kind, const char *key,
                 const void *input, struct trace *trace, struct memo_entry **entry, GError **error);

// It lasts until the entry is released.
void *memo_entry_value(const struct memo_entry *entry);

struct memo_entry *memo_entry_acquire(struct memo_entry *entry);
void memo_entry_release(struct memo_entry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(memo_entry, memo_entry_release)

// Releases each, the last first.
void memo_entries_deinit(memo_entries *entries);
