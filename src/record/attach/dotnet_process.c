#include "record/attach/dotnet_process.h"

#include "base/printable.h"
#include "base/vector.h"
#include "record/target/proc_files.h"

#include <pwd.h>

enum {
    LISTED_CANDIDATES = 8,
    CANDIDATE_COLUMNS = 60,
};

void dotnet_process_free(struct dotnet_process *process)
{
    g_free(process->name);
    g_free(process->program);
    g_free(process->command_line);
    g_free(process->label);
    g_free(process);
}

static void process_release(void *process)
{
    dotnet_process_free(process);
}

// Of a name without ".dll" or ".exe".
static size_t stem_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    bool is_assembly =
        dot && (g_ascii_strcasecmp(dot, ".dll") == 0 || g_ascii_strcasecmp(dot, ".exe") == 0);
    return is_assembly ? (size_t)(dot - name) : strlen(name);
}

char *dotnet_application_name(const char *const *arguments)
{
    g_autofree char *program = g_path_get_basename(arguments[0]);
    // dotnet [exec] [--option VALUE]... app.dll
    const char *const *word = arguments + 1;
    if (*word && strcmp(*word, "exec") == 0)
        word++;
    while (word[0] && word[0][0] == '-' && word[1])
        word += 2;
    bool is_hosted = strcmp(program, "dotnet") == 0 && *word && (*word)[stem_length(*word)];
    char *name = g_path_get_basename(is_hosted ? *word : program);
    name[stem_length(name)] = '\0';
    return name;
}

struct dotnet_process *dotnet_process_read(uint32_t pid)
{
    struct proc_stat stat = proc_stat_read(pid);
    g_autofree char *status = proc_file_read(pid, "status", NULL);
    g_autofree char *short_name = proc_name(pid);
    g_auto(GStrv) arguments = proc_arguments(pid);
    if (!stat.state || !status || !short_name)
        return NULL;
    char **words = arguments[0] ? arguments : (char *[]){short_name, NULL};
    struct dotnet_process *process = g_new0(struct dotnet_process, 1);
    *process = (struct dotnet_process){
        .pid = pid,
        .uid = (uint32_t)proc_number_after(status, "Uid:"),
        .start_ticks = stat.start_ticks,
        .name = dotnet_application_name((const char *const *)words),
        .program = g_path_get_basename(words[0]),
        .command_line = g_strjoinv(" ", words),
        .resident_bytes = proc_number_after(status, "VmRSS:") * 1024,
    };
    process->label = g_strdup_printf("%s (pid %u)", process->name, pid);
    return process;
}

// A runtime names its threads. Anyone may read those names, and that takes no lock of the process.
uint32_t dotnet_process_thread(uint32_t pid, const char *name)
{
    g_autofree char *wanted = g_strconcat(DOTNET_THREAD_PREFIX, name, NULL);
    g_autofree char *path = g_strdup_printf("/proc/%u/task", pid);
    g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
    for (const char *tid; threads && (tid = g_dir_read_name(threads));) {
        // A forked child has the name of the thread that started it.
        if (proc_id_parse(tid) == pid)
            continue;
        g_autofree char *file = g_strdup_printf("task/%s/comm", tid);
        g_autofree char *found = proc_file_read(pid, file, NULL);
        if (found && g_str_has_prefix(found, wanted))
            return proc_id_parse(tid);
    }
    return 0;
}

// Old runtimes leave their threads the name of the host.
bool dotnet_process_is_likely(uint32_t pid)
{
    if (proc_stat_read(pid).thread_count < 2)
        return false;
    g_autofree char *name = proc_name(pid);
    return g_strcmp0(name, "dotnet") == 0 || dotnet_process_thread(pid, "") != 0;
}

bool dotnet_process_maps_runtime(uint32_t pid)
{
    g_autofree char *maps = proc_file_read(pid, "maps", NULL);
    return maps && strstr(maps, "/libcoreclr.so");
}

static int compare_pids(const void *a, const void *b)
{
    return compare_values((*(struct dotnet_process *const *)a)->pid,
                          (*(struct dotnet_process *const *)b)->pid);
}

GPtrArray *dotnet_process_list(void)
{
    GPtrArray *processes = g_ptr_array_new_with_free_func(process_release);
    g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        uint32_t pid = proc_id_parse(entry);
        struct dotnet_process *process =
            pid && dotnet_process_is_likely(pid) ? dotnet_process_read(pid) : NULL;
        if (process)
            g_ptr_array_add(processes, process);
    }
    g_ptr_array_sort(processes, compare_pids);
    return processes;
}

bool dotnet_process_has_exited(const struct dotnet_process *process)
{
    struct proc_stat stat = proc_stat_read(process->pid);
    return !stat.state || strchr("ZX", stat.state) || stat.start_ticks != process->start_ticks;
}

char *dotnet_process_user(const struct dotnet_process *process)
{
    const struct passwd *user = getpwuid(process->uid);
    return user ? g_strdup(user->pw_name) : g_strdup_printf("%u", process->uid);
}

static bool find_by_pid(const char *text, struct dotnet_process **found, GError **error)
{
    uint32_t pid = proc_id_parse(text);
    g_autoptr(dotnet_process) process = dotnet_process_read(pid);
    if (!process)
        return fail_with(error, "there is no process %s; 'perfglass ps' lists the .NET ones", text);
    if (dotnet_process_has_exited(process))
        return fail_with(error, "%s has exited", process->label);
    g_autofree char *status = proc_file_read(pid, "status", NULL);
    uint32_t leader = (uint32_t)proc_number_after(status, "Tgid:");
    if (leader != pid)
        return fail_with(error, "%u is a thread; name its process, %u", pid, leader);
    if (!dotnet_process_is_likely(pid) && !dotnet_process_maps_runtime(pid))
        return fail_with(error, "%s is not a .NET process; 'perfglass ps' lists those that are",
                         process->label);
    *found = g_steal_pointer(&process);
    return true;
}

static char *name_fold(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, (gssize)stem_length(name));
    return g_utf8_casefold(valid, -1);
}

static bool has_name(const struct dotnet_process *process, const char *folded)
{
    g_autofree char *name = name_fold(process->name);
    g_autofree char *program = name_fold(process->program);
    return strcmp(name, folded) == 0 || strcmp(program, folded) == 0;
}

static bool fail_ambiguous(const char *name, const GPtrArray *matches, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(matches->len, LISTED_CANDIDATES); i++) {
        const struct dotnet_process *process = matches->pdata[i];
        g_autofree char *whole = printable_copy(process->command_line);
        g_autofree char *command = printable_cut(whole, CANDIDATE_COLUMNS, CANDIDATE_COLUMNS - 1);
        g_string_append_printf(list, "%s%u (%s)", i > 0 ? ", " : "", process->pid, command);
    }
    return fail_with(error, "%u .NET processes are named '%s', so give a pid: %s%s", matches->len,
                     name, list->str,
                     matches->len > LISTED_CANDIDATES ? "; 'perfglass ps' lists them all" : "");
}

bool dotnet_process_find(const char *pid_or_name, struct dotnet_process **process, GError **error)
{
    if (*pid_or_name && pid_or_name[strspn(pid_or_name, G_CSET_DIGITS)] == '\0')
        return find_by_pid(pid_or_name, process, error);
    g_autofree char *file_name = g_path_get_basename(pid_or_name);
    g_autofree char *folded = name_fold(file_name);
    g_autoptr(GPtrArray) matches = dotnet_process_list();
    for (unsigned i = matches->len; i-- > 0;) {
        if (!has_name(matches->pdata[i], folded))
            g_ptr_array_remove_index(matches, i);
    }
    if (matches->len == 0)
        return fail_with(error, "no .NET process is named '%s'; 'perfglass ps' lists them",
                         pid_or_name);
    if (matches->len > 1)
        return fail_ambiguous(pid_or_name, matches, error);
    *process = g_ptr_array_steal_index(matches, 0);
    return true;
}
