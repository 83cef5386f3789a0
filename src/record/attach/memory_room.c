#include "record/attach/memory_room.h"

#include "record/target/proc_files.h"

// See cgroup-v1/memory.rst and cgroup-v2.rst in the kernel's documentation.
struct cgroup_kind {
    const char *file_system;
    const char *limits[2]; // past memory.high it is not killed, but all but stopped
    const char *usage;
    const char *file_pages[2]; // in memory.stat: the cache, without tmpfs and locked pages
    const char *unwritten, *mapped;
};

static const struct cgroup_kind version_1 = {
    "cgroup",
    {"memory.limit_in_bytes"},
    "memory.usage_in_bytes",
    {"total_inactive_file", "total_active_file"},
    "total_dirty",
    "total_mapped_file",
};

static const struct cgroup_kind version_2 = {
    "cgroup2",        {"memory.max", "memory.high"},
    "memory.current", {"inactive_file", "active_file"},
    "file_dirty",     "file_mapped",
};

static char *file_read(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

static uint64_t number_read(const char *folder, const char *name, uint64_t otherwise)
{
    g_autofree char *text = name ? file_read(folder, name) : NULL;
    return text && g_ascii_isdigit(*text) ? g_ascii_strtoull(text, NULL, 10) : otherwise;
}

static uint64_t group_used_bytes(const struct cgroup_kind *kind, const char *folder,
                                 const char *stat)
{
    uint64_t cache =
        proc_number_after(stat, kind->file_pages[0]) + proc_number_after(stat, kind->file_pages[1]);
    // Mapped pages are mostly the program's code, which it would only read in again.
    uint64_t kept =
        proc_number_after(stat, kind->unwritten) + proc_number_after(stat, kind->mapped);
    uint64_t used = number_read(folder, kind->usage, 0);
    return used - MIN(used, cache - MIN(cache, kept));
}

bool memory_group_read(const char *folder, uint64_t *used_bytes)
{
    g_autofree char *stat = file_read(folder, "memory.stat");
    bool is_old = number_read(folder, version_1.usage, UINT64_MAX) != UINT64_MAX;
    *used_bytes = group_used_bytes(is_old ? &version_1 : &version_2, folder, stat);
    return stat != NULL;
}

static void group_weigh(struct memory_room *room, const struct cgroup_kind *kind,
                        const char *folder)
{
    g_autofree char *stat = file_read(folder, "memory.stat");
    uint64_t limits[] = {
        number_read(folder, kind->limits[0], UINT64_MAX),
        number_read(folder, kind->limits[1], UINT64_MAX),
        // Version 1 gives the limit of groups further up, which a container cannot see.
        proc_number_after(stat, "hierarchical_memory_limit") ?: UINT64_MAX,
    };
    uint64_t limit = MIN(MIN(limits[0], limits[1]), limits[2]);
    uint64_t used = group_used_bytes(kind, folder, stat);
    uint64_t left = limit - MIN(limit, used);
    if (left < room->free_bytes)
        *room = (struct memory_room){left, limit, true};
}

static bool lists_memory(const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ",", 0);
    return g_strv_contains((const char *const *)items, "memory");
}

// A mount is "ID PARENT DEVICE ROOT POINT ... - FILE-SYSTEM SOURCE OPTIONS".
static void mount_weigh(struct memory_room *room, const struct cgroup_kind *kind, const char *group,
                        const char *mount)
{
    g_auto(GStrv) words = g_strsplit(mount, " ", 0);
    unsigned count = g_strv_length(words);
    if (count < 9 || strcmp(words[count - 3], kind->file_system) != 0 ||
        (kind == &version_1 && !lists_memory(words[count - 1])))
        return;
    g_autofree char *root = g_strcompress(strcmp(words[3], "/") == 0 ? "" : words[3]);
    g_autofree char *point = g_strcompress(words[4]);
    if (!g_str_has_prefix(group, root) || !strchr("/", group[strlen(root)]) ||
        g_str_has_prefix(group + strlen(root), "/.."))
        return;
    g_autofree char *folder = g_strconcat(point, group + strlen(root), NULL);
    for (char *end = folder + strlen(folder); end && end >= folder + strlen(point);
         end = strrchr(folder, '/')) {
        *end = '\0';
        group_weigh(room, kind, folder);
    }
}

struct memory_room memory_room_from(const char *groups, const char *mounts, const char *machine)
{
    uint64_t total = proc_number_after(machine, "MemTotal:") * 1024;
    struct memory_room room = {
        total ? proc_number_after(machine, "MemAvailable:") * 1024 : UINT64_MAX, total};
    g_auto(GStrv) lines = g_strsplit(groups, "\n", 0);
    g_auto(GStrv) mount_lines = g_strsplit(mounts, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3); // ID:CONTROLLERS:PATH
        if (g_strv_length(fields) < 3 || (*fields[1] && !lists_memory(fields[1])))
            continue;
        for (char **mount = mount_lines; *mount; mount++)
            mount_weigh(&room, *fields[1] ? &version_1 : &version_2, fields[2], *mount);
    }
    return room;
}

// The kernel spells the group's path for our namespace, so our own mounts are the ones to use.
struct memory_room memory_room_of(uint32_t pid)
{
    g_autofree char *groups = proc_file_read(pid, "cgroup", NULL);
    g_autofree char *mounts = file_read("/proc/self", "mountinfo");
    g_autofree char *machine = file_read("/proc", "meminfo");
    return memory_room_from(groups ?: "", mounts ?: "", machine);
}
