#include "record/target/cgroup.h"

#include "record/target/proc_files.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool has_perf_controller(const char *list)
{
    g_auto(GStrv) words = g_strsplit(list, ",", -1);
    return g_strv_contains((const char *const *)words, "perf_event");
}

// What follows `folder` in the path, or NULL if the path is not at or below it.
static const char *path_below(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    bool is_below = strncmp(path, folder, length) == 0 && strchr("/", path[length]);
    return is_below ? path + length : NULL;
}

// Takes the text as a folder under this mount, or else as a name.
static bool mount_try(struct cgroup *cgroup, const char *text, const char *root, const char *point)
{
    g_autofree char *real = realpath(text, NULL);
    g_autofree char *name = g_canonicalize_filename(text, "/");
    const char *below = real && *text ? path_below(real, point) : NULL;
    if (!below && !(*text && (below = path_below(name, root))))
        return false;
    g_autofree char *folder = g_build_filename(point, below, NULL);
    struct stat status;
    if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
        return false;
    cgroup->folder = g_canonicalize_filename(folder, "/");
    cgroup->name = g_canonicalize_filename(below + strspn(below, "/"), root);
    cgroup->inode = status.st_ino;
    return true;
}

// A line is "ID PARENT DEVICE ROOT POINT OPTIONS... - TYPE SOURCE OPTIONS": see proc(5).
static bool hierarchy_search(struct cgroup *cgroup, const char *text, const char *mounts,
                             char **point)
{
    g_auto(GStrv) lines = g_strsplit(mounts, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *type = strstr(*line, cgroup->is_v1 ? " - cgroup " : " - cgroup2 ");
        g_auto(GStrv) fields = g_strsplit(*line, " ", -1);
        if (!type || g_strv_length(fields) < 5 ||
            (cgroup->is_v1 && !has_perf_controller(strrchr(type, ' ') + 1)))
            continue;
        g_autofree char *root = g_strcompress(fields[3]);
        g_free(*point);
        *point = g_strcompress(fields[4]);
        if (mount_try(cgroup, text, root, *point))
            return true;
    }
    return false;
}

bool cgroup_find(struct cgroup *cgroup, const char *text, const char *mounts, GError **error)
{
    text += g_str_has_prefix(text, "0::/") ? strlen("0::") : 0;
    g_autofree char *point = NULL;
    *cgroup = (struct cgroup){.is_v1 = true};
    if (hierarchy_search(cgroup, text, mounts, &point))
        return true;
    cgroup->is_v1 = point; // a controller is in one hierarchy at a time
    if (!cgroup->is_v1 && hierarchy_search(cgroup, text, mounts, &point))
        return true;
    if (!point)
        return fail_with(error, "neither cgroup v2 nor the perf_event controller of v1 is "
                                "mounted here; use --pid or --process");
    return fail_with(error,
                     "'%s' is not a cgroup that perf_event can follow; give a folder under %s, "
                     "or its path as /proc/PID/cgroup shows it",
                     text, point);
}

void cgroup_deinit(struct cgroup *cgroup)
{
    g_free(cgroup->folder);
    g_free(cgroup->name);
}

static void members_append(const char *folder, GArray *pids)
{
    g_autofree char *path = g_build_filename(folder, "cgroup.procs", NULL);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        uint32_t pid = proc_id_parse(line);
        if (pid != 0)
            g_array_append_val(pids, pid);
    }
}

void cgroup_list(const struct cgroup *cgroup, GArray *pids)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(cgroup->folder));
    for (unsigned i = 0; i < folders->len; i++) {
        const char *folder = folders->pdata[i];
        members_append(folder, pids);
        DIR *entries = opendir(folder);
        if (!entries)
            continue;
        for (const struct dirent *entry; (entry = readdir(entries));) {
            const char *name = entry->d_name;
            if (entry->d_type == DT_DIR && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
                g_ptr_array_add(folders, g_build_filename(folder, name, NULL));
        }
        closedir(entries);
    }
}

bool cgroup_has(const struct cgroup *cgroup, uint32_t pid)
{
    g_autofree char *text = proc_file_read(pid, "cgroup", NULL);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        g_auto(GStrv) fields = g_strsplit(line, ":", 3); // the hierarchy, its controllers, the name
        if (g_strv_length(fields) == 3 &&
            (cgroup->is_v1 ? has_perf_controller(fields[1]) : strcmp(fields[0], "0") == 0))
            return path_below(fields[2], cgroup->name);
    }
    return false;
}

bool cgroup_is_removed(const struct cgroup *cgroup)
{
    struct stat status;
    return stat(cgroup->folder, &status) != 0 || status.st_ino != cgroup->inode;
}
