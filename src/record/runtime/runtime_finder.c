#include "record/runtime/runtime_finder.h"

#include "record/attach/dotnet_process.h"
#include "record/target/proc_files.h"

#include <unistd.h>

#define LIST_EVERY_NS (NS_PER_SECOND / 5)

enum {
    MOST_NEW_IDS = 2000
};

void runtime_finder_deinit(struct runtime_finder *finder)
{
    id_map_deinit(&finder->listed);
    vector_deinit(&finder->unnamed);
}

// The last field of /proc/loadavg.
static uint32_t last_id_read(void)
{
    g_autofree char *text = NULL;
    const char *last =
        g_file_get_contents("/proc/loadavg", &text, NULL, NULL) ? strrchr(text, ' ') : NULL;
    return last ? (uint32_t)g_ascii_strtoull(last, NULL, 10) : 0;
}

// True if it is there under another name, which may yet change.
static bool thread_look(const struct runtime_finder *finder, uint32_t tid)
{
    char path[sizeof "/proc/4294967295"];
    g_snprintf(path, sizeof path, "/proc/%u", tid);
    g_autofree char *name = access(path, F_OK) == 0 ? proc_name(tid) : NULL; // most have ended
    if (!name || !g_str_has_prefix(name, DOTNET_THREAD_PREFIX))
        return name != NULL;
    g_autofree char *status = proc_file_read(tid, "status", NULL);
    uint32_t pid = (uint32_t)proc_number_after(status, "Tgid:");
    if (pid != 0 && pid != tid && !finder->is_known(finder->state, pid) &&
        scope_has(finder->scope, pid))
        finder->found(finder->state, pid, true);
    return false;
}

// Each gets a second look, since a thread is named a moment after its start. False if the ids have
// wrapped around, or are too many.
static bool new_threads_look(struct runtime_finder *finder)
{
    for (size_t i = 0; i < finder->unnamed.count; i++)
        thread_look(finder, finder->unnamed.items[i]);
    finder->unnamed.count = 0;
    uint32_t after = finder->last_id, last = finder->last_id = last_id_read();
    bool is_followed = after != 0 && after <= last && last - after <= MOST_NEW_IDS;
    for (uint32_t tid = after + 1; is_followed && tid <= last; tid++) {
        if (thread_look(finder, tid))
            vector_push(&finder->unnamed, tid);
    }
    return is_followed;
}

static void scope_look(struct runtime_finder *finder)
{
    g_autoptr(GArray) pids = scope_list(finder->scope);
    struct id_map listed = {0};
    for (unsigned i = 0; i < pids->len; i++) {
        uint32_t pid = g_array_index(pids, uint32_t, i);
        *id_map_place(&listed, pid) = 0;
        if (id_map_get(&finder->listed, pid) == NO_ID && !finder->is_known(finder->state, pid) &&
            dotnet_process_is_likely(pid))
            finder->found(finder->state, pid, false);
    }
    id_map_deinit(&finder->listed);
    finder->listed = listed;
}

static gboolean is_runtimes_own(void *tid G_GNUC_UNUSED, void *value, void *state G_GNUC_UNUSED)
{
    const struct live_thread *thread = value;
    return thread->is_running && (strcmp(thread->name, DOTNET_THREAD_PREFIX "EventPipe") == 0 ||
                                  strcmp(thread->name, DOTNET_THREAD_PREFIX "Finalizer") == 0);
}

// The table may change with each one that is found.
static void family_look(const struct runtime_finder *finder)
{
    VECTOR(uint32_t) pids = {0};
    GHashTableIter processes;
    g_hash_table_iter_init(&processes, finder->family->by_pid);
    for (struct live_process *process;
         g_hash_table_iter_next(&processes, NULL, (void **)&process);) {
        if (process->running_threads > 1 && !finder->is_known(finder->state, process->pid) &&
            g_hash_table_find(process->threads, is_runtimes_own, NULL))
            vector_push(&pids, process->pid);
    }
    for (size_t i = 0; i < pids.count; i++)
        finder->found(finder->state, pids.items[i], true);
    vector_deinit(&pids);
}

void runtime_finder_look(struct runtime_finder *finder)
{
    if (finder->family) {
        if (pace_begin(&finder->listing)) {
            family_look(finder);
            pace_end(&finder->listing, 0);
        }
        return;
    }
    if (!new_threads_look(finder))
        id_map_clear(&finder->listed); // any of them may have started a runtime
    if (pace_begin(&finder->listing)) {
        scope_look(finder);
        pace_end(&finder->listing, LIST_EVERY_NS);
    }
}
