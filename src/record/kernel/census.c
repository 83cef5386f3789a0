#include "record/kernel/census.h"

#include "model/ids.h"
#include "record/clock.h"
#include "record/target/proc_files.h"

static struct id_map ids_index(const GArray *ids)
{
    struct id_map index = {0};
    for (unsigned i = 0; i < ids->len; i++)
        *id_map_place(&index, g_array_index(ids, uint32_t, i)) = 0;
    return index;
}

static void threads_check(struct tasks *tasks, struct live_process *process, bool has_left)
{
    struct proc_stat stat = has_left ? (struct proc_stat){0} : proc_stat_glance(process->pid);
    if (stat.thread_count == process->running_threads && stat.state != 'Z')
        return;
    g_autoptr(GArray) tids = proc_thread_ids(process->pid);
    struct id_map listed = ids_index(tids);
    id_map_remove(&listed, process->pid); // which is listed even as a zombie
    int64_t now_ns = clock_now_ns();
    g_autoptr(GList) threads = g_hash_table_get_values(process->threads);
    for (const GList *link = threads; link; link = link->next) {
        const struct live_thread *thread = link->data;
        if (thread->is_running && !thread->is_exiting &&
            (has_left || (id_map_get(&listed, thread->tid) == NO_ID &&
                          proc_thread_read(process->pid, thread->tid).has_exited)))
            tasks_miss(tasks, (struct place){process, thread->tid, 0, now_ns});
    }
    id_map_deinit(&listed);
}

// A process that the user has named belongs in the file, even if it does nothing.
static void roots_mention(struct tasks *tasks, int64_t time_ns)
{
    struct recording *recording = tasks->recording;
    if (tasks->mentioned_segment == recording->segment.number)
        return;
    tasks->mentioned_segment = recording->segment.number;
    for (size_t i = 0; i < tasks->scope->roots.count; i++) {
        struct live_process *process =
            process_table_find(tasks->processes, tasks->scope->roots.items[i].pid);
        const struct live_thread *thread =
            process ? live_process_running_thread(process, process->pid) : NULL;
        if (!thread || process->written_segment == recording->segment.number)
            continue;
        g_auto(byte_buffer) payload = {0};
        segment_text_encode(thread->name, &payload);
        struct recorded_type *type =
            segment_known_type(&recording->segment, PROVIDER_PERFGLASS, PERFGLASS_THREAD_NAME, 0);
        timeline_add(&recording->timeline,
                     &(struct timeline_entry){{process, thread->tid, 0, time_ns},
                                              type,
                                              .payload = buffer_bytes(&payload)});
    }
}

static void known_check(struct tasks *tasks, const GArray *members)
{
    struct id_map index = ids_index(members);
    g_autoptr(GList) processes = g_hash_table_get_values(tasks->processes->by_pid);
    for (const GList *link = processes; link; link = link->next) {
        struct live_process *process = link->data;
        bool has_left = tasks->scope->kind == SCOPE_CGROUP &&
                        id_map_get(&index, process->pid) == NO_ID &&
                        !cgroup_has(&tasks->scope->cgroup, process->pid);
        if (process->running_threads > 0) {
            threads_check(tasks, process, has_left);
        } else if (process->are_threads_known) { // it had gone when we first looked
            probes_end_process(tasks->probes, process->pid);
            process_table_remove(tasks->processes, process);
        }
    }
    id_map_deinit(&index);
}

void census_take(struct tasks *tasks, int64_t time_ns, bool is_first)
{
    enum scope_kind kind = tasks->scope->kind;
    // Most of a machine's processes never run, and matter only for their waits.
    bool needs_members =
        kind == SCOPE_CGROUP || (is_first && kind == SCOPE_PROCESSES) ||
        (is_first && kind == SCOPE_MACHINE && tasks->scheduler->abilities.has_switches);
    g_autoptr(GArray) members =
        needs_members ? scope_list(tasks->scope) : g_array_new(false, false, sizeof(uint32_t));
    known_check(tasks, members);
    for (unsigned i = 0; i < members->len; i++) {
        uint32_t pid = g_array_index(members, uint32_t, i);
        if (kind != SCOPE_PROCESSES || !proc_is_closed_to_us(pid) || scope_names(tasks->scope, pid))
            tasks_meet_process(tasks, pid, time_ns);
    }
    if (kind == SCOPE_PROCESSES)
        roots_mention(tasks, time_ns);
}
