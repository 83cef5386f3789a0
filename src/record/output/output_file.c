#include "record/output/output_file.h"

#include "formats/nettrace/writer.h"
#include "import/input.h"
#include "record/output/numbered_path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

struct output_file {
    int fd;
    char *path;
    char *temporary_path; // NULL once published
    off_t size;           // without the end mark
};

// As the kernel's fs.protected_symlinks has it, which realpath is not subject to.
static bool is_planted(const char *link, uid_t owner)
{
    g_autofree char *parent = g_path_get_dirname(link);
    struct stat folder;
    return owner != geteuid() && stat(parent, &folder) == 0 && owner != folder.st_uid &&
           (folder.st_mode & (S_ISVTX | S_IWOTH)) == (S_ISVTX | S_IWOTH);
}

bool output_path_resolve(const char *path, char **resolved, GError **error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno == ENAMETOOLONG)
        return fail_errno(error, "%s: cannot create it", path);
    if (exists && !S_ISREG(status.st_mode))
        return fail_with(error, "%s: cannot record into it: it is not a regular file", path);
    if (!*path || g_str_has_suffix(path, "/"))
        return fail_usage(error, "'%s' is not the name of a file to record into", path);
    bool is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
    if (is_link && is_planted(path, status.st_uid))
        return fail_with(
            error, "%s: it is another user's link, in a folder that anyone can write to", path);
    char *target = is_link && exists ? realpath(path, NULL) : NULL;
    *resolved = target ?: g_strdup(path);
    return true;
}

static int temporary_create(const char *beside, char **path)
{
    g_autofree char *folder = g_path_get_dirname(beside);
    *path = g_build_filename(folder, ".perfglass-XXXXXX", NULL);
    return g_mkstemp_full(*path, O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

bool output_file_create(const char *given_path, struct output_file **created, GError **error)
{
    g_autofree char *path = NULL;
    if (!output_path_resolve(given_path, &path, error))
        return false;
    g_autofree char *temporary_path = NULL;
    int fd = temporary_create(path, &temporary_path);
    if (fd < 0)
        return fail_errno(error, "%s: cannot create it (-o chooses another place)", path);
    flock(fd, LOCK_EX); // tells another recorder that it is in use
    *created = g_new0(struct output_file, 1);
    **created = (struct output_file){fd, g_strdup(path), g_steal_pointer(&temporary_path)};
    return true;
}

void output_file_free(struct output_file *file)
{
    if (file->temporary_path)
        unlink(file->temporary_path);
    close(file->fd);
    g_free(file->temporary_path);
    g_free(file->path);
    g_free(file);
}

static bool is_being_recorded(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_locked = input_has_recorder(fd);
    close(fd);
    return is_locked;
}

bool output_file_check_name(const struct output_file *file, bool keep_earlier, GError **error)
{
    return keep_earlier || !is_being_recorded(file->path) ||
           fail_with(error, "%s: another recorder is writing to it; choose another name with -o",
                     file->path);
}

bool output_file_publish(struct output_file *file, bool keep_earlier, struct output_names *names,
                         GError **error)
{
    if (!output_file_check_name(file, keep_earlier, error))
        return false;
    // Recorders that start together must not replace each other's files.
    while (keep_earlier && renameat2(AT_FDCWD, file->temporary_path, AT_FDCWD,
                                     names->path ?: file->path, RENAME_NOREPLACE) != 0) {
        if (errno != EEXIST && !g_file_test(names->path ?: file->path, G_FILE_TEST_EXISTS)) {
            keep_earlier = false; // the file system lacks that flag
            break;
        }
        g_autofree char *name = path_with_unused_number(file->path);
        if (names->path || is_being_recorded(file->path)) {
            g_free(names->path);
            names->path = g_steal_pointer(&name);
        } else if (rename(file->path, name) == 0) {
            g_free(names->earlier_path);
            names->earlier_path = g_steal_pointer(&name);
        } else if (errno != ENOENT) {
            return fail_errno(error, "%s: cannot move the earlier recording aside", file->path);
        }
    }
    names->path = names->path ?: g_strdup(file->path);
    g_free(file->path);
    file->path = g_strdup(names->path);
    if (!keep_earlier && rename(file->temporary_path, file->path) != 0)
        return fail_errno(error, "%s: cannot create it", file->path);
    g_clear_pointer(&file->temporary_path, g_free);
    return true;
}

static bool write_at(int fd, struct bytes bytes, off_t offset)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = pwrite(fd, bytes.data + done, bytes.size - done, offset + (off_t)done);
        if (count < 0)
            return false;
        done += count;
    }
    return true;
}

uint64_t output_file_room_bytes(const struct output_file *file)
{
    struct statvfs disk;
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    if (fstatvfs(file->fd, &disk) != 0 || disk.f_blocks == 0)
        return limit.rlim_cur;
    return MIN(limit.rlim_cur, (uint64_t)disk.f_bavail * disk.f_frsize);
}

static bool fail_to_write(const struct output_file *file, GError **error)
{
    bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return fail_errno(error, "%s: cannot write to it%s", file->path,
                      is_full ? " (-o chooses another place, and --ring-mb bounds its size)" : "");
}

bool output_file_write(struct output_file *file, struct bytes bytes, uint64_t offset,
                       GError **error)
{
    return write_at(file->fd, bytes, (off_t)offset) || fail_to_write(file, error);
}

bool output_file_append(struct output_file *file, struct bytes blocks, GError **error)
{
    if (blocks.size == 0)
        return true;
    // The old end mark is overwritten last, so that a reader meets whole blocks or none.
    const off_t mark = NETTRACE_END_BLOCK.size;
    off_t end = file->size + (off_t)blocks.size;
    if (!write_at(file->fd, (struct bytes){blocks.data + mark, blocks.size - mark},
                  file->size + mark) ||
        !write_at(file->fd, NETTRACE_END_BLOCK, end) ||
        !write_at(file->fd, (struct bytes){blocks.data, mark}, file->size)) {
        fail_to_write(file, error);
        // If even this fails, readers report the rest as damage.
        (void)!ftruncate(file->fd, file->size + mark);
        return false;
    }
    file->size = end;
    return true;
}

static bool parts_copy(int from, int to, struct bytes header, const struct file_part *parts,
                       size_t count)
{
    if (!write_at(to, header, 0) || lseek(to, 0, SEEK_END) < 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        errno = ENODATA; // if another program has cut the file short
        for (off_t at = (off_t)parts[i].start; (uint64_t)at < parts[i].end;) {
            if (sendfile(to, from, &at, parts[i].end - at) <= 0)
                return false;
        }
    }
    return write_at(to, NETTRACE_END_BLOCK, lseek(to, 0, SEEK_END));
}

static bool has_its_name(const struct output_file *file, const char *path)
{
    struct stat ours, named;
    return fstat(file->fd, &ours) == 0 && stat(path, &named) == 0 && ours.st_dev == named.st_dev &&
           ours.st_ino == named.st_ino;
}

// Where the file system can, the new file has no name until it is whole, so a kill leaves nothing.
static int nameless_create(const char *beside, char **path)
{
    g_autofree char *folder = g_path_get_dirname(beside);
    int fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return fd >= 0 ? fd : temporary_create(beside, path);
}

static bool temporary_name_give(int fd, const char *beside, char **path)
{
    g_autofree char *folder = g_path_get_dirname(beside);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *nameless = g_strdup_printf("/proc/self/fd/%d", fd);
    *path = g_strdup_printf("%s/.perfglass-%s", folder, unique);
    return linkat(AT_FDCWD, nameless, AT_FDCWD, *path, AT_SYMLINK_FOLLOW) == 0;
}

bool output_file_rebuild(struct output_file *file, struct bytes header,
                         const struct file_part *parts, size_t count, GError **error)
{
    const char *path = file->temporary_path ?: file->path;
    if (!has_its_name(file, path)) // by now the name may be another recording's
        return fail_with(error, "the file was moved or deleted");
    g_autofree char *new_path = NULL;
    int fd = nameless_create(path, &new_path);
    bool is_done = fd >= 0 && parts_copy(file->fd, fd, header, parts, count) &&
                   (new_path || temporary_name_give(fd, path, &new_path)) &&
                   rename(new_path, path) == 0;
    if (!is_done)
        error_set(error, ERROR_FAILED, "%s", g_strerror(errno));
    if (!is_done && fd >= 0 && new_path)
        unlink(new_path);
    if (fd >= 0)
        close(fd);
    return is_done;
}

static bool deleted_restore(struct output_file *file, uint64_t size, GError **error)
{
    int fd = temporary_create(file->path, &file->temporary_path);
    bool is_copied = fd >= 0 &&
                     parts_copy(file->fd, fd, (struct bytes){0}, &(struct file_part){0, size}, 1) &&
                     ftruncate(fd, (off_t)size) == 0;
    if (fd >= 0) {
        close(file->fd);
        file->fd = fd;
    }
    if (!is_copied)
        return fail_errno(error, "%s was deleted, and cannot be written again", file->path);
    flock(fd, LOCK_EX);
    if (g_file_test(file->path, G_FILE_TEST_EXISTS)) {
        g_autofree char *taken = file->path;
        file->path = path_with_unused_number(taken);
    }
    struct output_names names = {0};
    bool is_published = output_file_publish(file, true, &names, error);
    g_free(names.path);
    g_free(names.earlier_path);
    return is_published;
}

bool output_file_find_again(struct output_file *file, char **path, GError **error)
{
    struct stat status;
    if (has_its_name(file, file->path) || fstat(file->fd, &status) != 0)
        return true;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", file->fd);
    g_autofree char *moved = g_file_read_link(link, NULL);
    if (moved && has_its_name(file, moved)) {
        g_free(file->path);
        file->path = g_steal_pointer(&moved);
    } else if (!deleted_restore(file, (uint64_t)status.st_size, error)) {
        return false;
    }
    g_free(*path);
    *path = g_strdup(file->path);
    return true;
}
