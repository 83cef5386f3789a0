#include "record/target/code_file.h"

#include "base/text.h"

#include <inttypes.h>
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
    if (file->root_fd >= 0)
        close(file->root_fd);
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

static gboolean is_unused(void *key G_GNUC_UNUSED, void *file, void *state G_GNUC_UNUSED)
{
    return ((struct code_file *)file)->users == 0;
}

static gboolean is_long_unused(void *key G_GNUC_UNUSED, void *pointer, void *state G_GNUC_UNUSED)
{
    struct code_file *file = pointer;
    bool was_idle = file->is_idle;
    file->is_idle = file->users == 0;
    return was_idle && file->is_idle;
}

void code_files_tidy(struct code_files *files)
{
    g_hash_table_foreach_remove(files->by_identity, is_long_unused, NULL);
}

static struct code_file *code_file_new(const char *path, const struct mapped_file *found)
{
    struct code_file *file = g_new0(struct code_file, 1);
    *file = (struct code_file){g_strdup(path), -1, -1, found->modified};
    if (found->place)
        mapped_file_open(found, &file->fd, &file->root_fd);
    if (file->fd >= 0 && g_str_has_suffix(path, PROC_DELETED))
        file->path[strlen(path) - strlen(PROC_DELETED)] = '\0';
    const char *name = text_file_name(path);
    file->is_libc = g_str_has_prefix(name, "libc.so") || g_str_has_prefix(name, "libc-2") ||
                    g_str_has_prefix(name, "libpthread") || g_str_has_prefix(name, "ld-musl");
    return file;
}

// Its users keep it, but no one finds it again.
static void file_retire(struct code_files *files, const char *identity)
{
    void *key, *file;
    g_hash_table_steal_extended(files->by_identity, identity, &key, &file);
    g_hash_table_insert(files->by_identity, g_strdup_printf("%p", file), file);
    g_free(key);
}

struct code_file *code_files_acquire(struct code_files *files, struct file_user user,
                                     const struct proc_mapping *mapping)
{
    struct mapped_file found = mapped_file_find(user, mapping);
    g_autofree char *identity = g_strdup_printf("%" PRIu64 " %" PRIu64 " %s", mapping->device,
                                                mapping->inode, mapping->path);
    // One that we hold keeps its inode from being reused, so it serves even if none was found.
    struct code_file *file = g_hash_table_lookup(files->by_identity, identity);
    if (file && found.place &&
        (file->modified.tv_sec != found.modified.tv_sec ||
         file->modified.tv_nsec != found.modified.tv_nsec)) {
        file_retire(files, identity);
        file = NULL;
    }
    if (!file) {
        if (g_hash_table_size(files->by_identity) >= files->sweep_at) {
            g_hash_table_foreach_remove(files->by_identity, is_unused, NULL);
            files->sweep_at = g_hash_table_size(files->by_identity) + SWEEP_EVERY_FILES;
        }
        file = code_file_new(mapping->path, &found);
        g_hash_table_insert(files->by_identity, g_steal_pointer(&identity), file);
    }
    g_free(found.place);
    file->users++;
    file->is_idle = false;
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
            g_autofree char *root = g_strdup_printf("/proc/self/fd/%d", file->root_fd);
            if (native_image_open(file->fd, file->path, DEBUG_ROOT, &file->elf, NULL) &&
                file->root_fd >= 0)
                native_image_set_root(file->elf, root);
            file->fd = -1;
        }
    }
}
