#include "record/target/mapped_file.h"

#include "model/code_catalog.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum proof {
    PROOF_INODE,
    PROOF_DEVICE,  // and the inode, for a path that may be of another tree of files
    PROOF_OVERLAY, // or the inode: some kernels report that of the file beneath the overlay
};

static bool is_mapped_file(const char *place, const struct stat *status,
                           const struct proc_mapping *mapping, enum proof proof)
{
    bool has_inode = status->st_ino == mapping->inode;
    if (has_inode && (proof != PROOF_DEVICE || status->st_dev == mapping->device))
        return true;
    struct statfs system = {0};
    statfs(place, &system);
    bool is_overlay = system.f_type == OVERLAYFS_SUPER_MAGIC;
    // These two give stat another device than the one that the kernel reports for a mapping.
    return has_inode ? is_overlay || system.f_type == BTRFS_SUPER_MAGIC
                     : is_overlay && proof == PROOF_OVERLAY;
}

// Takes over `place`.
static bool place_try(struct mapped_file *file, char *place, const struct proc_mapping *mapping,
                      enum proof proof)
{
    struct stat status;
    if (stat(place, &status) == 0 && S_ISREG(status.st_mode) &&
        is_mapped_file(place, &status, mapping, proof)) {
        file->place = place;
        file->modified = status.st_mtim;
        return true;
    }
    g_free(place);
    return false;
}

static char *root_of(uint32_t id)
{
    return g_strdup_printf("/proc/%u/root", id);
}

static uint32_t viewer_choose(struct file_user user)
{
    const uint32_t ids[] = {user.pid, user.tid, user.parent_pid};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        g_autofree char *root = root_of(ids[i]);
        struct stat status;
        if (stat(root, &status) == 0)
            return ids[i];
    }
    return 0;
}

// Shared memory is a deleted file too. A JIT's must be neither held nor taken for a new file each
// time that it is written.
static bool is_program(const char *place)
{
    char magic[4] = {0};
    int fd = open(place, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool is_read = read(fd, magic, sizeof magic) == sizeof magic;
    close(fd);
    return is_read && (memcmp(magic, "\177ELF", 4) == 0 || memcmp(magic, "MZ", 2) == 0);
}

// These links lead to the file itself, whatever has become of its path. The first needs root.
static void link_try(struct mapped_file *file, const struct proc_mapping *mapping)
{
    char *links[] = {g_strdup_printf("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, file->viewer,
                                     mapping->start, mapping->end),
                     g_strdup_printf("/proc/%u/exe", file->viewer)};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        g_autofree char *link = links[i];
        g_autofree char *target = file->place ? NULL : g_file_read_link(link, NULL);
        if (target)
            place_try(file, g_strdup(link), mapping,
                      strcmp(target, mapping->path) == 0 ? PROOF_OVERLAY : PROOF_INODE);
    }
    if (file->place && !is_program(file->place))
        g_clear_pointer(&file->place, g_free);
}

struct mapped_file mapped_file_find(struct file_user user, const struct proc_mapping *mapping)
{
    const char *path = mapping->path;
    if (path[0] != '/' || mapping->inode == 0 || g_str_has_prefix(path, MAPPING_NAME_JIT))
        return (struct mapped_file){0};
    struct mapped_file file = {.viewer = viewer_choose(user)};
    g_autofree char *root = root_of(file.viewer);
    // A child may have changed its root since the fork, so its parent's proves less.
    bool is_own_root = file.viewer != 0 && file.viewer != user.parent_pid;
    if (place_try(&file, g_strconcat(root, path, NULL), mapping,
                  is_own_root ? PROOF_INODE : PROOF_DEVICE) ||
        place_try(&file, g_strdup(path), mapping, PROOF_DEVICE))
        return file;
    link_try(&file, mapping);
    if (!file.place && is_own_root)
        place_try(&file, g_strconcat(root, path, NULL), mapping, PROOF_OVERLAY);
    return file;
}

static bool is_our_root(int fd)
{
    struct statx ours, theirs;
    unsigned wanted = STATX_INO | STATX_MNT_ID;
    return statx(AT_FDCWD, "/", 0, wanted, &ours) == 0 &&
           statx(fd, "", AT_EMPTY_PATH, wanted, &theirs) == 0 && ours.stx_ino == theirs.stx_ino &&
           ours.stx_mnt_id == theirs.stx_mnt_id;
}

void mapped_file_open(const struct mapped_file *file, int *fd, int *root_fd)
{
    g_autofree char *root = root_of(file->viewer);
    *fd = open(file->place, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    *root_fd = open(root, O_PATH | O_CLOEXEC);
    if (*root_fd >= 0 && is_our_root(*root_fd)) {
        close(*root_fd);
        *root_fd = -1;
    }
}
