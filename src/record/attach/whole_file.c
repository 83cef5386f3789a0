#include "record/attach/whole_file.h"

#include "record/output/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_STEM = 100
};

static void temporary_remove(void *state)
{
    unlink(((struct whole_file *)state)->temporary_path);
}

// A process chooses its own name, so only plain characters of it are kept.
static char *stem_of(const char *name)
{
    char *stem = g_strndup(*name ? name : "_", LONGEST_STEM);
    g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-+", '_');
    if (strchr(".-", stem[0]))
        stem[0] = '_';
    return stem;
}

bool whole_file_create(const char *path, const char *name, const char *suffix,
                       struct whole_file **created, GError **error)
{
    g_autoptr(whole_file) file = g_new0(struct whole_file, 1);
    *file = (struct whole_file){.fd = -1, .stem = path ? NULL : stem_of(name), .suffix = suffix};
    if (path && !output_path_resolve(path, &file->path, error))
        return false;
    g_autofree char *folder = g_path_get_dirname(file->path ?: ".");
    g_autofree char *unique = g_uuid_string_random();
    file->temporary_path = g_strdup_printf("%s/.perfglass-%s", folder, unique);
    if (!guard_start(&file->guard, temporary_remove, file, -1, error))
        return false;
    file->fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    file->is_nameless = file->fd >= 0;
    if (!file->is_nameless)
        file->fd =
            open(file->temporary_path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file->fd < 0)
        return fail_errno(error, "cannot create %s (-o chooses another place)",
                          path ?: "a file in the working directory");
    *created = g_steal_pointer(&file);
    return true;
}

void whole_file_free(struct whole_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    guard_finish(&file->guard);
    g_free(file->path);
    g_free(file->stem);
    g_free(file->temporary_path);
    g_free(file);
}

// Above any that is there, so that numbers keep the order in time when some are deleted.
static char *numbered_path(const struct whole_file *file)
{
    g_autofree char *start = g_strconcat(file->stem, ".", NULL);
    uint64_t highest = 0;
    g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        char *end = NULL;
        uint64_t number =
            g_str_has_prefix(name, start) ? g_ascii_strtoull(name + strlen(start), &end, 10) : 0;
        if (number > highest && number < UINT32_MAX && *end == '.' &&
            strcmp(end + 1, file->suffix) == 0)
            highest = number;
    }
    for (;;) {
        char *path = g_strdup_printf("%s%" PRIu64 ".%s", start, ++highest, file->suffix);
        if (lstat(path, &(struct stat){0}) != 0)
            return path;
        g_free(path);
    }
}

// Others may be numbering their files at the same moment.
static bool number_take(struct whole_file *file)
{
    for (;;) {
        g_free(file->path);
        file->path = numbered_path(file);
        if (link(file->temporary_path, file->path) == 0)
            return true;
        if (errno != EEXIST) // the file system has no links
            return rename(file->temporary_path, file->path) == 0;
    }
}

bool whole_file_publish(struct whole_file *file, GError **error)
{
    g_autofree char *open_path = g_strdup_printf("/proc/self/fd/%d", file->fd);
    bool has_name = !file->is_nameless || linkat(AT_FDCWD, open_path, AT_FDCWD,
                                                 file->temporary_path, AT_SYMLINK_FOLLOW) == 0;
    return (has_name &&
            (file->stem ? number_take(file) : rename(file->temporary_path, file->path) == 0)) ||
           fail_errno(error, "cannot create %s", file->path ?: "a file in the working directory");
}
