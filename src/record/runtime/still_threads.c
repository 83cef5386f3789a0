#include "record/runtime/still_threads.h"

#include "analysis/locks/deadlocks.h"
#include "record/target/proc_files.h"

#define STILL_AFTER_NS (STUCK_AFTER_MS * (int64_t)NS_PER_MS)
#define COUNT_EVERY_NS NS_PER_SECOND

struct still_thread {
    uint32_t tid;
    uint64_t cpu_ns;
    int64_t since_ns, counted_ns; // it has had that count from the one to the other
    byte_buffer stack;            // from a look since then, or empty
    int64_t seen_ns;
    bool is_reported;
};

static void thread_free(void *thread)
{
    vector_deinit(&((struct still_thread *)thread)->stack);
    g_free(thread);
}

void still_threads_deinit(struct still_threads *still)
{
    g_clear_pointer(&still->by_tid, g_hash_table_unref);
}

static void event_add(struct still_threads *still, uint32_t tid, int64_t since_ns,
                      struct bytes stack)
{
    struct perfglass_stuck_fields fields = {.StillNs.number = still->counted_ns - since_ns,
                                            .IsFromStart.number = since_ns == still->first_ns};
    g_auto(byte_buffer) payload = {0};
    layout_encode(&perfglass_stuck_layout, &fields, &payload);
    struct recording *recording = still->recording;
    timeline_add(
        &recording->timeline,
        &(struct timeline_entry){
            {still->process, tid, 0, still->counted_ns},
            segment_known_type(&recording->segment, PROVIDER_PERFGLASS, PERFGLASS_STUCK, 0),
            .stack = stack,
            .payload = buffer_bytes(&payload),
        });
}

static char *thread_file_read(const struct still_threads *still, uint32_t tid, const char *name)
{
    g_autofree char *path = g_strdup_printf("task/%u/%s", tid, name);
    return proc_file_read(still->process->pid, path, NULL);
}

static void thread_count(struct still_threads *still, uint32_t tid)
{
    g_autofree char *figures = thread_file_read(still, tid, "schedstat");
    uint64_t cpu_ns = figures ? g_ascii_strtoull(figures, NULL, 10) : 0;
    struct still_thread *thread = g_hash_table_lookup(still->by_tid, &tid);
    if (cpu_ns == 0)
        return;
    if (!thread) {
        thread = g_memdup2(&(struct still_thread){tid}, sizeof *thread);
        g_hash_table_insert(still->by_tid, &thread->tid, thread);
    }
    thread->counted_ns = still->counted_ns;
    if (cpu_ns != thread->cpu_ns) {
        thread->cpu_ns = cpu_ns;
        thread->since_ns = still->counted_ns;
        thread->stack.count = 0;
    }
}

static gboolean thread_settle(void *key G_GNUC_UNUSED, void *value, void *state)
{
    struct still_threads *still = state;
    struct still_thread *thread = value;
    bool has_ended = thread->counted_ns != still->counted_ns;
    if (thread->is_reported && (has_ended || thread->stack.count == 0)) {
        event_add(still, thread->tid, still->counted_ns, (struct bytes){0});
        thread->is_reported = false;
    }
    return has_ended;
}

static void threads_count(struct still_threads *still)
{
    g_autoptr(GArray) tids = proc_thread_ids(still->process->pid);
    if (tids->len < 2) // it has exited, and what held until then stands
        return;
    still->counted_ns = clock_now_ns();
    if (!still->by_tid) {
        still->by_tid = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, thread_free);
        still->first_ns = still->counted_ns;
    }
    for (unsigned i = 0; i < tids->len; i++)
        thread_count(still, g_array_index(tids, uint32_t, i));
    g_hash_table_foreach_remove(still->by_tid, thread_settle, still);
}

void still_threads_expect_look(struct still_threads *still)
{
    threads_count(still);
    still->looked_ns = 0;
}

void still_threads_see(struct still_threads *still, struct place place, struct bytes stack)
{
    struct still_thread *thread =
        still->by_tid ? g_hash_table_lookup(still->by_tid, &place.tid) : NULL;
    still->looked_ns = place.time_ns;
    still->pace.due_ns = 0;
    if (!thread || place.time_ns < thread->since_ns)
        return;
    thread->stack.count = 0;
    buffer_put(&thread->stack, stack);
    thread->seen_ns = place.time_ns;
}

static void thread_report(void *key G_GNUC_UNUSED, void *value, void *state)
{
    struct still_threads *still = state;
    struct still_thread *thread = value;
    if (thread->stack.count == 0 || thread->seen_ns > still->counted_ns ||
        still->counted_ns - thread->since_ns < STILL_AFTER_NS)
        return;
    g_autofree char *stat = thread_file_read(still, thread->tid, "stat");
    const char *after_name = stat ? strrchr(stat, ')') : NULL;
    if (after_name && g_str_has_prefix(after_name, ") R")) // it waits only for a processor
        return;
    // Nothing else may have told us of a thread that never runs.
    struct live_thread *live = live_process_thread(still->process, thread->tid);
    g_autofree char *name = live->name[0] ? NULL : thread_file_read(still, thread->tid, "comm");
    if (name) {
        g_strlcpy(live->name, g_strchomp(name), sizeof live->name);
        live->is_name_written = false;
    }
    event_add(still, thread->tid, thread->since_ns, buffer_bytes(&thread->stack));
    thread->is_reported = true;
}

// An event with a time but no stack says that those which follow are all.
static void look_report(struct still_threads *still)
{
    if (still->looked_ns != 0 && still->looked_ns < still->counted_ns &&
        still->counted_ns - still->first_ns >= STILL_AFTER_NS)
        event_add(still, still->process->pid, still->first_ns, (struct bytes){0});
    still->looked_ns = 0;
    g_hash_table_foreach(still->by_tid, thread_report, still);
}

void still_threads_follow(struct still_threads *still)
{
    if (!still->by_tid || clock_now_ns() - still->first_ns < STILL_AFTER_NS ||
        !pace_begin(&still->pace))
        return;
    threads_count(still);
    pace_end(&still->pace, COUNT_EVERY_NS);
    if (still->looked_ns != 0)
        look_report(still);
}

void still_threads_finish(struct still_threads *still)
{
    if (!still->by_tid)
        return;
    if (still->looked_ns != 0)
        threads_count(still);
    look_report(still);
    still_threads_deinit(still);
}
