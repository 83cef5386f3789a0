#include "analysis/locks/deadlocks.h"

#include "analysis/locks/lock_frames.h"

struct candidate {
    struct blocked_thread blocked;
    process_id process;
    uint64_t tid;
    int64_t evidence_ns, retry_ns;
    uint32_t same_lock; // the first candidate that waits for it, which keeps the evidence
    uint32_t owner;     // the candidate that holds it, or NO_ID
    uint32_t walk;      // that first came by, plus one
};

typedef VECTOR(struct candidate) candidate_list;

static uint64_t key_of(process_id process, uint64_t id)
{
    return id ^ (uint64_t)process << 48; // addresses and tids leave these bits free
}

// A start names the owner only at that moment, and the lock may since have gone to other waiters.
static void owners_update(candidate_list *candidates, const struct wait_log *log,
                          const struct stack_table *table)
{
    const struct trace *trace = log->scan->trace;
    struct id_map by_lock = {0};
    for (uint32_t i = 0; i < candidates->count; i++) {
        struct candidate *candidate = &candidates->items[i];
        uint32_t *first =
            id_map_place(&by_lock, key_of(candidate->process, candidate->blocked.wait->lock));
        candidate->same_lock = *first == NO_ID ? i : *first;
        *first = candidate->same_lock;
    }
    for (size_t i = 0; i < log->locks.count; i++) {
        const struct wait *wait = &log->locks.items[i];
        const struct thread *thread = &trace->threads.items[wait->thread];
        uint32_t first = id_map_get(&by_lock, key_of(thread->process, wait->lock));
        if (wait->lock == 0 || first == NO_ID)
            continue;
        struct candidate *known = &candidates->items[first];
        // A Monitor's stop looks the same after a timeout.
        bool has_acquired = wait->end == WAIT_ENDED && !stack_has_timeout(table, wait->stack);
        int64_t time_ns = wait->start_ns + (has_acquired ? wait->duration_ns : 0);
        uint64_t owner_tid = has_acquired ? thread->tid : wait->owner_tid;
        known->retry_ns = MAX(known->retry_ns, wait->retry_ns);
        if (owner_tid != 0 && time_ns >= known->evidence_ns) {
            known->evidence_ns = time_ns;
            known->blocked.owner_tid = owner_tid;
        }
    }
    id_map_deinit(&by_lock);
}

static void owners_link(candidate_list *candidates)
{
    struct id_map by_tid = {0};
    struct candidate *all = candidates->items;
    for (uint32_t i = 0; i < candidates->count; i++) {
        *id_map_place(&by_tid, key_of(all[i].process, all[i].tid)) = i;
        const struct candidate *known = &all[all[i].same_lock];
        all[i].blocked.owner_tid = known->blocked.owner_tid;
        all[i].blocked.is_doubtful = known->retry_ns > MAX(known->evidence_ns, 0);
    }
    for (uint32_t i = 0; i < candidates->count; i++) {
        // It cannot wait for itself: it let go, and another took the lock without contention.
        if (all[i].blocked.owner_tid == all[i].tid)
            all[i].blocked.owner_tid = 0;
        all[i].owner = id_map_get(&by_tid, key_of(all[i].process, all[i].blocked.owner_tid));
    }
    id_map_deinit(&by_tid);
}

// Each thread waits for one other, so a walk that meets itself has found a cycle.
static void cycles_add(struct deadlocks *found, candidate_list *candidates)
{
    struct candidate *all = candidates->items;
    for (uint32_t start = 0; start < candidates->count; start++) {
        uint32_t at = start;
        for (; at != NO_ID && all[at].walk == 0; at = all[at].owner)
            all[at].walk = start + 1;
        if (at == NO_ID || all[at].walk != start + 1)
            continue;
        for (; all[at].blocked.cycle == NO_ID; at = all[at].owner) {
            all[at].blocked.cycle = found->cycle_count;
            vector_push(&found->threads, all[at].blocked);
        }
        found->cycle_count++;
    }
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return compare_values(a->process, b->process) ?: compare_values(a->tid, b->tid);
}

struct deadlocks deadlocks_find(const struct wait_log *log, const struct stack_table *table)
{
    candidate_list candidates = {0};
    for (size_t i = 0; i < log->locks.count; i++) {
        const struct wait *wait = &log->locks.items[i];
        const struct thread *thread = &log->scan->trace->threads.items[wait->thread];
        if (wait->end == WAIT_OPEN && wait->duration_ns >= STUCK_AFTER_MS * (int64_t)NS_PER_MS)
            vector_push(&candidates,
                        (struct candidate){
                            {wait, .cycle = NO_ID}, thread->process, thread->tid, INT64_MIN});
    }
    vector_sort(&candidates, compare_candidates);
    owners_update(&candidates, log, table);
    owners_link(&candidates);

    struct deadlocks found = {0};
    cycles_add(&found, &candidates);
    for (size_t i = 0; i < candidates.count; i++) {
        if (candidates.items[i].blocked.cycle == NO_ID)
            vector_push(&found.threads, candidates.items[i].blocked);
    }
    vector_deinit(&candidates);
    return found;
}
