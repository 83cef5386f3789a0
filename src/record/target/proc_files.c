#include "record/target/proc_files.h"

#include "record/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <unistd.h>

// These files are polled, and g_file_get_contents makes twice the system calls.
char *proc_file_read(uint32_t pid, const char *name, size_t *size)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/%s", pid, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    GString *text = g_string_new(NULL);
    char part[4096];
    ssize_t count;
    while ((count = TEMP_FAILURE_RETRY(read(fd, part, sizeof part))) > 0)
        g_string_append_len(text, part, count);
    close(fd);
    if (size && count == 0)
        *size = text->len;
    return g_string_free(text, count < 0);
}

char *proc_name(uint32_t pid)
{
    size_t size = 0;
    char *name = proc_file_read(pid, "comm", &size);
    if (size > 0)
        name[size - 1] = '\0';
    return name;
}

GStrv proc_arguments(uint32_t pid)
{
    size_t size = 0;
    g_autofree char *text = proc_file_read(pid, "cmdline", &size);
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    for (size_t at = 0; at < size; at += strlen(text + at) + 1)
        g_strv_builder_add(arguments, text + at);
    return g_strv_builder_end(arguments);
}

static struct proc_stat stat_read(uint32_t pid, const char *name)
{
    enum {
        PARENT = 4,
        USER_TIME = 14,
        SYSTEM_TIME = 15,
        CHILDREN_USER_TIME = 16,
        CHILDREN_SYSTEM_TIME = 17,
        THREADS = 20,
        START_TIME = 22,
        RESIDENT = 24
    };
    // "pid (name) state parent ...", where the name may hold anything.
    g_autofree char *text = proc_file_read(pid, name, NULL);
    char *at = text ? strrchr(text, ')') : NULL;
    if (!at)
        return (struct proc_stat){0};
    char state = at[strlen(") ")];
    at += strlen(") S");
    uint64_t fields[RESIDENT + 1];
    for (size_t i = PARENT; i <= RESIDENT; i++)
        fields[i] = (uint64_t)g_ascii_strtoll(at, &at, 10);
    return (struct proc_stat){state,
                              (uint32_t)fields[PARENT],
                              (uint32_t)fields[THREADS],
                              fields[USER_TIME] + fields[SYSTEM_TIME],
                              fields[START_TIME],
                              fields[CHILDREN_USER_TIME] + fields[CHILDREN_SYSTEM_TIME],
                              fields[RESIDENT]};
}

struct proc_stat proc_stat_read(uint32_t pid)
{
    return stat_read(pid, "stat");
}

struct proc_stat proc_stat_glance(uint32_t pid)
{
    g_autofree char *name = g_strdup_printf("task/%u/stat", pid);
    return stat_read(pid, name);
}

bool proc_stat_has_exited(struct proc_stat stat)
{
    return !stat.state || (strchr("ZX", stat.state) && stat.thread_count <= 1);
}

struct proc_thread proc_thread_read(uint32_t pid, uint32_t tid)
{
    g_autofree char *file = g_strdup_printf("task/%u/stat", tid);
    g_autofree char *text = proc_file_read(pid, file, NULL);
    char *end = text ? strrchr(text, ')') : NULL;
    if (!end)
        return (struct proc_thread){.has_exited = true};
    char state = end[strlen(") ")];
    struct proc_thread thread = {state, state == 'Z' || state == 'X'};
    *end = '\0';
    g_strlcpy(thread.name, strchr(text, '(') + 1, sizeof thread.name);
    return thread;
}

int64_t proc_clock_offset_ns(uint32_t pid)
{
    // "monotonic SECONDS NANOSECONDS": see time_namespaces(7).
    g_autofree char *text = proc_file_read(pid, "timens_offsets", NULL);
    char *at = text ? strstr(text, "monotonic") : NULL;
    if (!at)
        return 0;
    int64_t seconds = g_ascii_strtoll(at + strlen("monotonic"), &at, 10);
    return seconds * NS_PER_SECOND + g_ascii_strtoll(at, NULL, 10);
}

uint32_t proc_id_parse(const char *text)
{
    guint64 id = 0;
    g_ascii_string_to_unsigned(text, 10, 1, INT32_MAX, &id, NULL);
    return (uint32_t)id;
}

static GArray *ids_list(const char *path)
{
    GArray *ids = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        uint32_t id = proc_id_parse(name);
        if (id != 0)
            g_array_append_val(ids, id);
    }
    return ids;
}

GArray *proc_process_ids(void)
{
    return ids_list("/proc");
}

GArray *proc_thread_ids(uint32_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/task", pid);
    return ids_list(path);
}

uint32_t proc_live_thread(uint32_t pid)
{
    if (proc_thread_read(pid, pid).state != 'Z')
        return pid;
    g_autoptr(GArray) tids = proc_thread_ids(pid);
    return tids->len > 1 ? g_array_index(tids, uint32_t, 1) : pid;
}

bool proc_is_closed_to_us(uint32_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/maps", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
    return fd < 0 && (errno == EACCES || errno == EPERM);
}

char *proc_program_path(uint32_t pid)
{
    g_autofree char *link = g_strdup_printf("/proc/%u/exe", pid);
    char *path = g_file_read_link(link, NULL);
    if (path && g_str_has_suffix(path, PROC_DELETED))
        path[strlen(path) - strlen(PROC_DELETED)] = '\0';
    return path;
}

bool proc_descends_from(uint32_t pid, uint32_t ancestor)
{
    while (pid > 1 && pid != ancestor)
        pid = proc_stat_glance(pid).parent;
    return pid == ancestor;
}

uint64_t proc_number_after(const char *text, const char *key)
{
    for (const char *at = text; at && (at = strstr(at, key)); at++) {
        if ((at == text || at[-1] == '\n') && g_ascii_isspace(at[strlen(key)]))
            return g_ascii_strtoull(at + strlen(key), NULL, 10);
    }
    return 0;
}

// The line "NSpid:" has a thread's id in each namespace, from ours inwards. 0 if it has only ours.
static uint32_t inner_id(uint32_t pid, const char *status_name)
{
    size_t size;
    g_autofree char *status = proc_file_read(pid, status_name, &size);
    char *line = status ? strstr(status, "\nNSpid:\t") : NULL;
    if (!line)
        return 0;
    line += strlen("\nNSpid:\t");
    line[strcspn(line, "\n")] = '\0';
    const char *last = strrchr(line, '\t');
    return last ? (uint32_t)g_ascii_strtoull(last, NULL, 10) : 0;
}

bool proc_has_inner_ids(uint32_t pid)
{
    return inner_id(pid, "status") != 0;
}

uint32_t proc_inner_tid(uint32_t pid, uint32_t tid)
{
    g_autofree char *name = g_strdup_printf("task/%u/status", tid);
    return inner_id(pid, name);
}

uint32_t proc_own_pid(uint32_t pid)
{
    return inner_id(pid, "status") ?: pid;
}

bool proc_has_running_thread(uint32_t pid, const char *name)
{
    g_autofree char *wanted = g_strdup_printf(" (%s) R ", name);
    g_autofree char *path = g_strdup_printf("/proc/%u/task", pid);
    g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
    for (const char *tid; threads && (tid = g_dir_read_name(threads));) {
        g_autofree char *file = g_strdup_printf("task/%s/stat", tid);
        g_autofree char *text = proc_file_read(pid, file, NULL);
        if (text && strstr(text, wanted))
            return true;
    }
    return false;
}

void proc_thread_ids_read(uint32_t pid, struct id_map *tid_by_inner)
{
    g_autoptr(GArray) tids = proc_thread_ids(pid);
    for (unsigned i = 0; i < tids->len; i++) {
        uint32_t tid = g_array_index(tids, uint32_t, i), inner = proc_inner_tid(pid, tid);
        if (inner != 0)
            *id_map_place(tid_by_inner, inner) = tid;
    }
}

static void mapping_deinit(void *mapping)
{
    g_free(((struct proc_mapping *)mapping)->path);
}

GArray *proc_executable_mappings(uint32_t pid)
{
    GArray *mappings = g_array_new(false, false, sizeof(struct proc_mapping));
    g_array_set_clear_func(mappings, mapping_deinit);
    size_t size;
    g_autofree char *text = proc_file_read(pid, "maps", &size);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        struct proc_mapping mapping;
        char access[5];
        unsigned major, minor;
        int path_at = 0;
        // NOLINTNEXTLINE(cert-err34-c): the kernel writes these numbers
        int count = sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
                           &mapping.start, &mapping.end, access, &mapping.offset, &major, &minor,
                           &mapping.inode, &path_at);
        if (count != 7 || access[2] != 'x' || mapping.start > INT64_MAX)
            continue;
        mapping.device = makedev(major, minor);
        mapping.path = g_strdup(line[path_at] ? line + path_at : "//anon");
        if (!line[path_at])
            mapping.offset = mapping.start;
        g_array_append_val(mappings, mapping);
    }
    return mappings;
}

int64_t proc_kernel_setting(const char *name, int64_t otherwise)
{
    g_autofree char *path = g_build_filename("/proc/sys/kernel", name, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoll(text, NULL, 10)
                                                        : otherwise;
}
