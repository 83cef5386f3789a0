#include "record/target/code_file.h"

#include "base/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEBUG_ROOT "/usr/lib/debug"

// A build starts the same compiler again and again, so files that nothing maps stay for a while.
enum {
    SWEEP_EVERY_FILES = 256
};

struct code_files {
    GHashTable *by_identity;
    unsigned sweep_at;
};

static void code_file_free(void *pointer)
{
    struct code_file *file = pointer;
    if (file->elf)
        native_image_free(file->elf);
    pe_image_free(file->pe);
    if (file->fd >= 0)
        close(file->fd);
    g_free(file->path);
    g_free(file);
}

struct code_files *code_files_new(void)
{
    struct code_files *files = g_new0(struct code_files, 1);
    files->by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, code_file_free);
    files->sweep_at = SWEEP_EVERY_FILES;
    return files;
}

void code_files_free(struct code_files *files)
{
    g_hash_table_unref(files->by_identity);
    g_free(files);
}

// A path is relative to the process's own root, which can be reached only while it lives.
static char *file_locate(uint32_t pid, const char *path, uint64_t inode, struct stat *status)
{
    g_autofree char *inside = g_strdup_printf("/proc/%u/root%s", pid, path);
    const char *places[] = {path, inside};
    for (size_t i = 0; i < G_N_ELEMENTS(places) && path[0] == '/'; i++) {
        if (stat(places[i], status) == 0 && S_ISREG(status->st_mode) && status->st_ino == inode)
            return g_strdup(places[i]);
    }
    *status = (struct stat){0};
    return NULL;
}

static gboolean is_unused(void *key G_GNUC_UNUSED, void *file, void *state G_GNUC_UNUSED)
{
    return ((struct code_file *)file)->users == 0;
}

struct code_file *code_files_acquire(struct code_files *files, uint32_t pid, const char *path,
                                     uint64_t inode)
{
    struct stat status;
    g_autofree char *place = file_locate(pid, path, inode, &status);
    g_autofree char *identity = g_strdup_printf(
        "%" PRIu64 " %ld.%ld %s", inode, (long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec, path);
    struct code_file *file = g_hash_table_lookup(files->by_identity, identity);
    if (!file) {
        if (g_hash_table_size(files->by_identity) >= files->sweep_at) {
            g_hash_table_foreach_remove(files->by_identity, is_unused, NULL);
            files->sweep_at = g_hash_table_size(files->by_identity) + SWEEP_EVERY_FILES;
        }
        const char *name = text_file_name(path);
        file = g_new0(struct code_file, 1);
        file->path = g_strdup(path);
        file->fd = place ? open(place, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
        file->is_libc = g_str_has_prefix(name, "libc.so") || g_str_has_prefix(name, "libc-2") ||
                        g_str_has_prefix(name, "libpthread") || g_str_has_prefix(name, "ld-musl");
        g_hash_table_insert(files->by_identity, g_steal_pointer(&identity), file);
    }
    file->users++;
    return file;
}

void code_file_load(struct code_file *file)
{
    if (file->is_loaded)
        return;
    file->is_loaded = true;
    // A file that cannot be read leaves its frames unnamed, which every answer reports.
    if (strcmp(file->path, "[vdso]") == 0) {
        native_image_open_vdso(DEBUG_ROOT, &file->elf, NULL);
    } else if (file->fd >= 0) {
        file->pe = pe_image_open(file->fd);
        if (!file->pe) {
            native_image_open(file->fd, file->path, DEBUG_ROOT, &file->elf, NULL);
            file->fd = -1;
        }
    }
}
