#include "record/target/scope.h"

#include "base/text.h"
#include "record/attach/dotnet_process.h"
#include "record/target/proc_files.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

void scope_init_command(struct scope *scope, const char *const *command, uint32_t command_pid,
                        uint32_t keeper_pid)
{
    *scope = (struct scope){SCOPE_COMMAND, g_path_get_basename(command[0]), .command = command,
                            .command_pid = command_pid, .verdicts = g_new0(struct id_map, 1)};
    vector_push(&scope->roots,
                (struct scope_root){keeper_pid, proc_stat_glance(keeper_pid).start_ticks});
}

void scope_deinit(struct scope *scope)
{
    g_free(scope->label);
    cgroup_deinit(&scope->cgroup);
    vector_deinit(&scope->roots);
    if (scope->verdicts)
        id_map_deinit(scope->verdicts);
    g_free(scope->verdicts);
}

bool scope_names(const struct scope *scope, uint32_t pid)
{
    for (size_t i = 0; i < scope->roots.count; i++) {
        if (scope->roots.items[i].pid == pid)
            return true;
    }
    return false;
}

static char *label_of(uint32_t pid)
{
    g_auto(GStrv) arguments = proc_arguments(pid);
    g_autofree char *name = arguments[0] && *arguments[0]
                                ? dotnet_application_name((const char *const *)arguments)
                                : proc_name(pid);
    return g_strdup_printf("%s (pid %u)", name ?: "a process", pid);
}

static bool root_add(struct scope *scope, uint32_t pid, GError **error)
{
    g_autofree char *status = proc_file_read(pid, "status", NULL);
    g_autofree char *label = label_of(pid);
    struct proc_stat stat = proc_stat_glance(pid);
    if (!status)
        return fail_with(error, "there is no process %u", pid);
    uint32_t leader = (uint32_t)proc_number_after(status, "Tgid:");
    if (leader != pid)
        return fail_with(error, "%u is a thread; name its process, %u", pid, leader);
    if (proc_stat_has_exited(stat))
        return fail_with(error, "%s has exited", label);
    if (pid == (uint32_t)getpid())
        return fail_with(error, "%u is this recorder; name another process", pid);
    if (proc_number_after(status, "Uid:") != geteuid() && proc_is_closed_to_us(pid))
        return fail_with(error, "%s belongs to another user; run as that user or as root", label);
    if (!scope_names(scope, pid))
        vector_push(&scope->roots, (struct scope_root){pid, stat.start_ticks});
    return true;
}

static bool pids_add(struct scope *scope, const char *list, GError **error)
{
    g_autofree char *copy = g_strdup(list);
    for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
        uint32_t pid = proc_id_parse(g_strstrip(word));
        if (pid == 0)
            return fail_usage(error, "'%s' is not a pid; --process takes a name", word);
        if (!root_add(scope, pid, error))
            return false;
    }
    return true;
}

static char *name_fold(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_utf8_casefold(valid, -1);
}

static bool is_same_name(const char *name, const char *other)
{
    g_autofree char *folded = name ? name_fold(name) : NULL;
    g_autofree char *other_folded = name_fold(other);
    return *other && g_strcmp0(folded, other_folded) == 0;
}

bool scope_is_name_of(uint32_t pid, const char *name)
{
    g_autofree char *short_name = proc_name(pid);
    g_autofree char *program = proc_program_path(pid);
    const char *file_name = text_file_name(name);
    if (is_same_name(short_name, name) ||
        (program && is_same_name(text_file_name(program), file_name)))
        return true;
    g_auto(GStrv) arguments = proc_arguments(pid);
    if (!arguments[0])
        return false;
    g_autofree char *application = dotnet_application_name((const char *const *)arguments);
    g_autofree char *stem = dotnet_application_name((const char *[]){name, NULL});
    return is_same_name(text_file_name(arguments[0]), file_name) || is_same_name(application, stem);
}

static bool named_add(struct scope *scope, const char *name, GError **error)
{
    bool is_found = false;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GArray) pids = proc_process_ids();
    for (unsigned i = 0; i < pids->len; i++) {
        uint32_t pid = g_array_index(pids, uint32_t, i);
        if (pid == (uint32_t)getpid() || !scope_is_name_of(pid, name))
            continue;
        g_autoptr(GError) cause = NULL;
        if (root_add(scope, pid, &cause)) {
            is_found = true;
        } else if (!proc_stat_has_exited(proc_stat_glance(pid))) {
            scope->refused_count++;
            refusal = refusal ?: g_steal_pointer(&cause);
        }
    }
    if (!is_found && refusal)
        return fail_with(error, "%s", refusal->message);
    return is_found ||
           fail_with(error, "no process is named '%s'; 'perfglass ps' lists the .NET ones", name);
}

static bool processes_resolve(struct scope *scope, const struct scope_wish *wish, GError **error)
{
    scope->kind = SCOPE_PROCESSES;
    for (const char *const *list = wish->pids; list && *list; list++) {
        if (!pids_add(scope, *list, error))
            return false;
    }
    for (const char *const *name = wish->names; name && *name; name++) {
        if (!named_add(scope, *name, error))
            return false;
    }
    g_autofree char *first = label_of(scope->roots.items[0].pid);
    size_t others = scope->roots.count - 1;
    scope->label =
        others == 0 ? g_steal_pointer(&first) : g_strdup_printf("%s and %zu more", first, others);
    return true;
}

static bool cgroup_resolve(struct scope *scope, const char *text, GError **error)
{
    g_autofree char *mounts = NULL;
    if (!g_file_get_contents("/proc/self/mountinfo", &mounts, NULL, error) ||
        !cgroup_find(&scope->cgroup, text, mounts, error))
        return false;
    scope->kind = SCOPE_CGROUP;
    scope->label = g_strdup_printf("cgroup %s", scope->cgroup.name);
    return true;
}

bool scope_resolve(struct scope *scope, const struct scope_wish *wish, GError **error)
{
    *scope = (struct scope){SCOPE_MACHINE, .verdicts = g_new0(struct id_map, 1)};
    bool has_processes = (wish->pids && wish->pids[0]) || (wish->names && wish->names[0]);
    if (has_processes && wish->cgroup)
        return fail_usage(error, "--cgroup cannot be combined with --pid or --process");
    if (has_processes)
        return processes_resolve(scope, wish, error);
    if (wish->cgroup)
        return cgroup_resolve(scope, wish->cgroup, error);
    scope->label = g_strdup("the whole machine");
    return true;
}

// Whether the last listing found it to be a member, or NO_ID if that did not have it.
static uint32_t verdict_of(const struct scope *scope, uint32_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%u", pid);
    struct stat status;
    return stat(path, &status) == 0
               ? id_map_get(scope->verdicts, id_pair(pid, (uint32_t)status.st_ino))
               : NO_ID;
}

static bool descends_from_root(const struct scope *scope, uint32_t pid)
{
    for (struct proc_stat stat; pid != 0 && pid != (uint32_t)getpid(); pid = stat.parent) {
        uint32_t verdict = verdict_of(scope, pid);
        if (verdict != NO_ID)
            return verdict;
        stat = proc_stat_glance(pid);
        for (size_t i = 0; i < scope->roots.count; i++) {
            struct scope_root root = scope->roots.items[i];
            if (root.pid == pid && root.start_ticks == stat.start_ticks)
                return true;
        }
    }
    return false;
}

// A process never gains an ancestor, and one that loses its parent is still recorded, so each is
// looked at once. A later process with its pid has another inode in /proc.
static void descendants_list(const struct scope *scope, GArray *pids)
{
    DIR *folder = opendir("/proc");
    if (!folder)
        return;
    struct id_map verdicts = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        uint32_t pid = proc_id_parse(entry->d_name);
        uint64_t key = id_pair(pid, (uint32_t)entry->d_ino);
        uint32_t is_member = id_map_get(scope->verdicts, key);
        if (is_member == NO_ID)
            is_member = descends_from_root(scope, pid);
        *id_map_place(&verdicts, key) = is_member;
        if (is_member && (scope->kind != SCOPE_COMMAND || pid != scope->roots.items[0].pid))
            g_array_append_val(pids, pid);
    }
    closedir(folder);
    id_map_deinit(scope->verdicts);
    *scope->verdicts = verdicts;
}

GArray *scope_list(const struct scope *scope)
{
    GArray *pids = scope->kind == SCOPE_MACHINE ? proc_process_ids()
                                                : g_array_new(false, false, sizeof(uint32_t));
    if (scope->kind == SCOPE_CGROUP)
        cgroup_list(&scope->cgroup, pids);
    else if (scope->kind != SCOPE_MACHINE)
        descendants_list(scope, pids);
    uint32_t own_pid = (uint32_t)getpid();
    for (unsigned i = pids->len; i-- > 0;) {
        if (g_array_index(pids, uint32_t, i) == own_pid)
            g_array_remove_index(pids, i);
    }
    return pids;
}

bool scope_has(const struct scope *scope, uint32_t pid)
{
    if (pid == (uint32_t)getpid())
        return false;
    if (scope->kind == SCOPE_CGROUP)
        return cgroup_has(&scope->cgroup, pid);
    return scope->kind == SCOPE_MACHINE || descends_from_root(scope, pid);
}

bool scope_has_ended(const struct scope *scope)
{
    if (scope->kind != SCOPE_PROCESSES)
        return scope->kind == SCOPE_CGROUP && cgroup_is_removed(&scope->cgroup);
    for (size_t i = 0; i < scope->roots.count; i++) {
        struct proc_stat stat = proc_stat_glance(scope->roots.items[i].pid);
        if (!proc_stat_has_exited(stat) && stat.start_ticks == scope->roots.items[i].start_ticks)
            return false;
    }
    return true;
}
