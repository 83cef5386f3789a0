#include "record/target/process_table.h"

#include "record/target/proc_files.h"

static void process_release(void *process)
{
    live_process_unref(process);
}

void process_table_init(struct process_table *table)
{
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
