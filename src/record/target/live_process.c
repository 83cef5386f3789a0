#include "record/target/live_process.h"

#include "base/text.h"
#include "record/attach/dotnet_process.h"

static void thread_free(void *pointer)
{
    struct live_thread *thread = pointer;
    vector_deinit(&thread->unsampled_ns);
    g_free(thread);
}

struct live_process *live_process_new(uint32_t pid, const char *name)
{
    struct live_process *process = g_rc_box_new0(struct live_process);
    process->pid = pid;
    process->is_pid_written = g_rc_box_new0(bool);
    process->name = g_strdup(name);
    process->threads = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, thread_free);
    return process;
}

struct live_process *live_process_ref(struct live_process *process)
{
    return g_rc_box_acquire(process);
}

static void process_deinit(void *pointer)
{
    struct live_process *process = pointer;
    g_free(process->name);
    g_free(process->application);
    g_free(process->command_line);
    g_rc_box_release(process->is_pid_written);
    g_hash_table_unref(process->threads);
    address_space_deinit(&process->space);
    managed_code_deinit(&process->managed);
    id_map_deinit(&process->facts_by_address);
    vector_deinit(&process->facts);
    id_map_deinit(&process->named_addresses);
    id_map_deinit(&process->tid_by_inner);
}

void live_process_unref(struct live_process *process)
{
    g_rc_box_release_full(process, process_deinit);
}

void live_process_follow(struct live_process *process, const struct live_process *before)
{
    process->parent_pid = before->parent_pid;
    g_rc_box_release(process->is_pid_written);
    process->is_pid_written = g_rc_box_acquire(before->is_pid_written);
}

struct live_thread *live_process_thread(struct live_process *process, uint32_t tid)
{
    struct live_thread *thread = g_hash_table_lookup(process->threads, &tid);
    if (!thread) {
        thread = g_new0(struct live_thread, 1);
        thread->tid = tid;
        g_hash_table_insert(process->threads, &thread->tid, thread);
    }
    return thread;
}

struct live_thread *live_process_running_thread(const struct live_process *process, uint32_t tid)
{
    struct live_thread *thread = g_hash_table_lookup(process->threads, &tid);
    return thread && thread->is_running ? thread : NULL;
}

void live_thread_rename(struct live_thread *thread, const char *name)
{
    thread->is_name_written &= strcmp(thread->name, name) == 0;
    g_strlcpy(thread->name, name, sizeof thread->name);
}

void live_process_drop_thread(struct live_process *process, uint32_t tid)
{
    if (!live_process_thread(process, tid)->is_running)
        g_hash_table_remove(process->threads, &tid);
}

void live_process_forget_addresses(struct live_process *process)
{
    id_map_clear(&process->facts_by_address);
    process->facts.count = 0;
    id_map_clear(&process->named_addresses);
}

void live_process_map(struct live_process *process, struct code_files *files, uint32_t tid,
                      const struct proc_mapping *mapping, int64_t time_ns)
{
    struct code_file *file = code_files_acquire(
        files, (struct file_user){process->pid, tid, process->parent_pid}, mapping);
    if (address_space_map(&process->space,
                          (struct live_mapping){mapping->start, mapping->end, mapping->offset, file,
                                                time_ns, INT64_MAX}))
        live_process_forget_addresses(process);
}

void live_process_read_command_line(struct live_process *process)
{
    g_auto(GStrv) arguments = proc_arguments(process->pid);
    // By now the pid may run yet another program, whose arguments these would be.
    g_autofree char *name_now = proc_name(process->pid);
    if (!arguments || !arguments[0] || g_strcmp0(name_now, process->name) != 0)
        return;
    live_process_set_arguments(process, (const char *const *)arguments);
}

void live_process_set_arguments(struct live_process *process, const char *const *arguments)
{
    g_free(process->command_line);
    process->command_line = g_strjoinv(" ", (char **)arguments);
    const char *program = text_file_name(arguments[0]);
    g_free(process->application);
    process->application =
        strcmp(program, "dotnet") == 0 ? dotnet_application_name(arguments) : NULL;
    if (strlen(process->name) == THREAD_NAME_BYTES - 1 &&
        g_str_has_prefix(program, process->name)) {
        g_free(process->name);
        process->name = g_strdup(program);
    }
}

void live_process_read_mappings(struct live_process *process, struct code_files *files,
                                int64_t time_ns)
{
    uint32_t tid = proc_live_thread(process->pid);
    g_autoptr(GArray) listed = proc_executable_mappings(tid);
    for (unsigned i = 0; i < listed->len; i++)
        live_process_map(process, files, tid, &g_array_index(listed, struct proc_mapping, i),
                         time_ns);
}
