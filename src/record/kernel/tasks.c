#include "record/kernel/tasks.h"

#include "model/ids.h"
#include "record/target/proc_files.h"

#include <sys/sysmacros.h>

// The kernel reports an exit before it has freed the thread's memory and files, and CPU-wide events
// sample that work too. So there, a thread ends when nothing has come from it for this long.
#define QUIET_NS (100 * (int64_t)NS_PER_MS)

// About how long a thread has been gone when a census misses it.
#define MISSED_AFTER_NS (200 * (int64_t)NS_PER_MS)

enum {
    KTHREADD_PID = 2 // in the first PID namespace
};

void tasks_deinit(struct tasks *tasks)
{
    for (size_t i = 0; i < tasks->ending.count; i++)
        live_process_unref(tasks->ending.items[i].process);
    vector_deinit(&tasks->ending);
    g_clear_pointer(&tasks->outsiders, live_process_unref);
}

static struct live_thread *thread_start(struct place place)
{
    struct live_thread *thread = live_process_thread(place.process, place.tid);
    place.process->running_threads += !thread->is_running;
    thread->is_running = true;
    thread->seen_ns = place.time_ns;
    return thread;
}

static void thread_adopt(struct tasks *tasks, struct place place, const struct proc_thread *found)
{
    struct live_thread *thread = thread_start(place);
    thread->is_born_in_sight = thread->is_exiting = false;
    if (found->state)
        live_thread_rename(thread, found->name);
    scheduler_adopt(tasks->scheduler, thread);
}

static void threads_adopt(struct tasks *tasks, struct live_process *process, int64_t time_ns)
{
    g_autoptr(GArray) tids = proc_thread_ids(process->pid);
    for (unsigned i = 0; i < tids->len; i++) {
        struct place place = {process, g_array_index(tids, uint32_t, i), 0, time_ns};
        if (live_process_running_thread(process, place.tid))
            continue;
        struct proc_thread found = proc_thread_read(process->pid, place.tid);
        if (found.has_exited)
            continue;
        thread_adopt(tasks, place, &found);
        standing_waits_add(tasks->waits, place, found.state == 'R');
    }
}

struct live_process *tasks_meet_process(struct tasks *tasks, uint32_t pid, int64_t time_ns)
{
    struct live_process *process = process_table_get(tasks->processes, pid, time_ns);
    if (!process->are_threads_known) {
        process->are_threads_known = true;
        threads_adopt(tasks, process, time_ns);
        if (process->running_threads > 1) // see proc_thread_ids
            threads_adopt(tasks, process, time_ns);
        probes_adopt(tasks->probes, pid);
    }
    return process;
}

struct place tasks_outside(struct tasks *tasks, uint32_t cpu, int64_t time_ns)
{
    if (!tasks->outsiders)
        tasks->outsiders = live_process_new(0, "outside this PID namespace");
    return (struct place){tasks->outsiders, 0, cpu, time_ns};
}

// At the very end of its exit a thread has no ids. It is most likely the CPU's last to exit.
static struct place last_exit_on(struct tasks *tasks, uint32_t cpu, int64_t time_ns)
{
    struct place place = {.cpu = cpu, .time_ns = time_ns};
    for (size_t i = tasks->ending.count; i-- > 0;) {
        struct place exit = tasks->ending.items[i];
        struct live_thread *thread = live_process_running_thread(exit.process, exit.tid);
        if (thread && thread->is_exiting && exit.cpu == cpu) {
            thread->seen_ns = time_ns;
            return (struct place){exit.process, exit.tid, cpu, time_ns};
        }
    }
    return place;
}

static struct place place_meet(struct tasks *tasks, uint32_t pid, struct place place)
{
    if (pid == UINT32_MAX || place.tid == UINT32_MAX)
        return last_exit_on(tasks, place.cpu, place.time_ns);
    if (pid == 0)
        return place;
    place.process = tasks_meet_process(tasks, pid, place.time_ns);
    struct live_thread *thread = live_process_running_thread(place.process, place.tid);
    if (thread) {
        thread->seen_ns = place.time_ns;
    } else {
        struct proc_thread found = proc_thread_read(pid, place.tid);
        thread_adopt(tasks, place, &found);
    }
    return place;
}

struct place tasks_meet(struct tasks *tasks, const struct perf_record *record, uint32_t cpu)
{
    return place_meet(tasks, record->pid, (struct place){NULL, record->tid, cpu, record->time_ns});
}

static struct live_process *process_copy(struct tasks *tasks, const struct live_process *parent,
                                         uint32_t pid)
{
    struct live_process *process = process_table_add(tasks->processes, pid, parent->name);
    process->command_line = g_strdup(parent->command_line);
    process->is_copy = process->are_threads_known = true;
    process->parent_pid = parent->pid;
    address_space_copy(&process->space, &parent->space);
    probes_fork(tasks->probes, parent->pid, pid);
    return process;
}

void tasks_fork(struct tasks *tasks, const struct perf_record *record, uint32_t cpu)
{
    struct place parent = place_meet(
        tasks, record->parent.pid, (struct place){NULL, record->parent.tid, cpu, record->time_ns});
    // No record gives a new kernel thread's name, so it is left to be met like an old one.
    if (!parent.process || record->pid == 0 ||
        (record->parent.pid == KTHREADD_PID && tasks->scheduler->has_kernel_tids))
        return;
    struct place place = {parent.process, record->tid, cpu, record->time_ns};
    if (record->pid != parent.process->pid)
        place.process = process_copy(tasks, parent.process, record->pid);
    struct live_thread *thread = thread_start(place);
    thread->sample_count = 0;
    thread->unknown_since_ns = 0;
    thread->is_born_in_sight = true;
    thread->is_exiting = false;
    g_autofree char *name = g_strdup(live_process_thread(parent.process, parent.tid)->name);
    live_thread_rename(thread, name);
    uint32_t inner = place.process->has_inner_ids ? proc_inner_tid(record->pid, record->tid) : 0;
    if (inner != 0) // while the new thread lives
        *id_map_place(&place.process->tid_by_inner, inner) = record->tid;
    scheduler_note(tasks->scheduler, place, ENTRY_PREEMPT);
}

static void thread_close(struct tasks *tasks, struct place place, struct live_thread *thread)
{
    thread->is_running = false;
    place.process->running_threads--;
    place.process->last_end_ns = MAX(place.process->last_end_ns, place.time_ns);
    probes_end_thread(tasks->probes, place);
    scheduler_forget(tasks->scheduler, thread);
    timeline_add(&tasks->recording->timeline,
                 &(struct timeline_entry){place, .kind = ENTRY_THREAD_END});
}

static void threads_close(struct tasks *tasks, struct place place)
{
    g_autoptr(GList) threads = g_hash_table_get_values(place.process->threads);
    for (const GList *link = threads; link; link = link->next) {
        struct live_thread *thread = link->data;
        place.tid = thread->tid;
        if (thread->is_running)
            thread_close(tasks, place, thread);
    }
}

struct place tasks_exec(struct tasks *tasks, const struct perf_record *record, uint32_t cpu)
{
    struct place place = {NULL, record->tid, cpu, record->time_ns};
    struct live_process *before = process_table_find(tasks->processes, record->pid);
    if (before)
        threads_close(tasks, (struct place){live_process_ref(before), 0, cpu, record->time_ns});

    const char *name = (const char *)record->text.data;
    place.process = process_table_add(tasks->processes, record->pid, name);
    place.process->are_threads_known = true;
    struct live_thread *thread = thread_start(place);
    if (before) {
        const struct live_thread *earlier = live_process_thread(before, record->tid);
        thread->sample_count = earlier->sample_count;
        thread->is_born_in_sight = earlier->is_born_in_sight;
        live_process_follow(place.process, before);
        live_process_unref(before);
    }
    live_thread_rename(thread, name);
    if (tasks->command)
        live_process_set_arguments(place.process, g_steal_pointer(&tasks->command));
    else
        live_process_read_command_line(place.process);
    if (!before && scope_is_cpu_wide(tasks->scope->kind))
        probes_adopt(tasks->probes, record->pid);
    probes_exec(tasks->probes, record->pid, record->time_ns);
    // A wait of no length tells readers that the thread of this new program is running.
    scheduler_note(tasks->scheduler, place, ENTRY_PREEMPT);
    scheduler_note(tasks->scheduler, place, ENTRY_RUN);
    return place;
}

void tasks_map(struct tasks *tasks, struct place place, const struct perf_record *record)
{
    const struct perf_mapping *told = &record->mapping;
    struct proc_mapping mapping = {told->start,
                                   told->start + told->size,
                                   told->offset,
                                   told->inode,
                                   makedev(told->device_major, told->device_minor),
                                   (char *)record->text.data};
    live_process_map(place.process, tasks->processes->files, place.tid, &mapping, place.time_ns);
}

static void thread_end(struct tasks *tasks, struct place place, struct live_thread *thread)
{
    thread_close(tasks, place, thread);
    struct live_process *process = place.process;
    if (process->running_threads > 0 ||
        process_table_find(tasks->processes, process->pid) != process)
        return;
    // The kernel ends a thread's events at the exec of such a program, which looks like its exit.
    if (process->space.current.count == 0 && !process->is_found && !process->is_copy &&
        !scope_is_cpu_wide(tasks->scope->kind)) {
        warnings_add(&tasks->recording->warnings,
                     "%s and its children are not recorded: it is set-user-id, has capabilities or "
                     "cannot be read, and the kernel hides such programs.",
                     process->name);
    }
    place.time_ns = process->last_end_ns;
    probes_end_process(tasks->probes, process->pid);
    struct recorded_type *type = segment_known_type(
        &tasks->recording->segment, PROVIDER_UNIVERSAL_SYSTEM, UNIVERSAL_PROCESS_EXIT, 0);
    timeline_add(&tasks->recording->timeline, &(struct timeline_entry){place, type});
    process_table_remove(tasks->processes, process);
}

void tasks_miss(struct tasks *tasks, struct place place)
{
    live_process_ref(place.process);
    vector_push(&tasks->ending, place);
}

void tasks_exit(struct tasks *tasks, struct place place)
{
    struct live_thread *thread = live_process_thread(place.process, place.tid);
    thread->is_exiting = true;
    if (scope_is_cpu_wide(tasks->scope->kind))
        tasks_miss(tasks, place);
    else
        thread_end(tasks, place, thread);
}

// False if it must wait longer.
static bool ending_settle(struct tasks *tasks, struct place place, int64_t until_ns)
{
    struct live_thread *thread = live_process_running_thread(place.process, place.tid);
    if (!thread || (!thread->is_exiting && thread->seen_ns > place.time_ns))
        return true;
    if (MAX(place.time_ns, thread->seen_ns) > until_ns - QUIET_NS)
        return false;
    place.time_ns = MAX(thread->seen_ns + 1, place.time_ns - MISSED_AFTER_NS);
    thread_end(tasks, place, thread);
    return true;
}

void tasks_advance(struct tasks *tasks, int64_t until_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < tasks->ending.count; i++) {
        struct place place = tasks->ending.items[i];
        if (ending_settle(tasks, place, until_ns))
            live_process_unref(place.process);
        else
            tasks->ending.items[kept++] = place;
    }
    tasks->ending.count = kept;
}

void tasks_stop(struct tasks *tasks, int64_t time_ns)
{
    tasks_advance(tasks, INT64_MAX);
    g_autoptr(GList) processes = g_hash_table_get_values(tasks->processes->by_pid);
    for (const GList *link = processes; link; link = link->next) {
        struct live_process *process = link->data;
        GHashTableIter threads;
        g_hash_table_iter_init(&threads, process->threads);
        for (struct live_thread *thread;
             g_hash_table_iter_next(&threads, NULL, (void **)&thread);) {
            if (thread->is_running)
                scheduler_note(tasks->scheduler, (struct place){process, thread->tid, 0, time_ns},
                               ENTRY_RUN);
        }
    }
}
