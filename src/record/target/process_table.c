#include "record/target/process_table.h"

#include "record/clock.h"

#include <unistd.h>

// Longer than events wait to be written.
#define TIDY_EVERY_NS (10 * NS_PER_SECOND)

static void process_release(void *process)
{
    live_process_unref(process);
}

void process_table_init(struct process_table *table)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    *table = (struct process_table){.start_ticks = (now.tv_sec * NS_PER_SECOND + now.tv_nsec) /
                                                   (NS_PER_SECOND / sysconf(_SC_CLK_TCK))};
    table->by_pid = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, process_release);
    table->files = code_files_new();
}

void process_table_deinit(struct process_table *table)
{
    g_hash_table_unref(table->by_pid);
    code_files_free(table->files);
}

struct live_process *process_table_find(const struct process_table *table, uint32_t pid)
{
    return g_hash_table_lookup(table->by_pid, &pid);
}

struct live_process *process_table_add(struct process_table *table, uint32_t pid, const char *name)
{
    struct live_process *process = live_process_new(pid, name);
    g_hash_table_replace(table->by_pid, &process->pid, process);
    return process;
}

struct live_process *process_table_get(struct process_table *table, uint32_t pid, int64_t time_ns)
{
    struct live_process *process = process_table_find(table, pid);
    if (!process) {
        g_autofree char *name = proc_name(pid);
        process = process_table_add(table, pid, name ? name : "");
        process->is_found = true;
        process->was_there = name && proc_stat_glance(pid).start_ticks <= table->start_ticks &&
                             !proc_descends_from(pid, (uint32_t)getpid());
        live_process_read_command_line(process);
        live_process_read_mappings(process, table->files, time_ns);
    }
    return process;
}

void process_table_remove(struct process_table *table, const struct live_process *process)
{
    if (process_table_find(table, process->pid) == process)
        g_hash_table_remove(table->by_pid, &process->pid);
}

void process_table_read_mappings(struct process_table *table, int64_t time_ns)
{
    GHashTableIter processes;
    g_hash_table_iter_init(&processes, table->by_pid);
    for (void *process; g_hash_table_iter_next(&processes, NULL, &process);)
        live_process_read_mappings(process, table->files, time_ns);
}

static gboolean is_long_gone(void *tid G_GNUC_UNUSED, void *pointer, void *process)
{
    struct live_thread *thread = pointer;
    if (thread->is_running)
        return false;
    bool was_stale = thread->is_stale;
    thread->is_stale =
        proc_thread_read(((struct live_process *)process)->pid, thread->tid).has_exited;
    return was_stale && thread->is_stale;
}

void process_table_tidy(struct process_table *table, int64_t now_ns)
{
    if (now_ns < table->tidied_ns + TIDY_EVERY_NS)
        return;
    table->tidied_ns = now_ns;
    code_files_tidy(table->files);
    GHashTableIter processes;
    g_hash_table_iter_init(&processes, table->by_pid);
    for (struct live_process *process; g_hash_table_iter_next(&processes, NULL, (void **)&process);)
        g_hash_table_foreach_remove(process->threads, is_long_gone, process);
}
