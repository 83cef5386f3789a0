#include "symbols/native_debug_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

static bool has_checksum(const struct native_file *file, uint32_t expected)
{
    uint8_t block[32 << 10];
    uLong crc = 0;
    ssize_t size = 0;
    for (off_t offset = 0; (size = pread(file->fd, block, sizeof block, offset)) > 0;
         offset += size)
        crc = crc32(crc, block, (uInt)size);
    return size == 0 && crc == expected;
}

static bool is_same_build(const struct native_debug_search *search, const struct native_file *file)
{
    if (search->build_id && file->build_id)
        return g_str_equal(search->build_id, file->build_id);
    return search->link && has_checksum(file, search->link_crc);
}

static struct native_file *candidate_open(const struct native_debug_search *search,
                                          const char *path)
{
    // Without O_NONBLOCK, a FIFO of that name would hang the recorder.
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct native_file *file = NULL;
    if (fd < 0 || !native_file_open(fd, path, &file, NULL))
        return NULL;
    if (native_file_section(file, ".symtab").sh_type == SHT_SYMTAB && is_same_build(search, file))
        return file;
    native_file_free(file);
    return NULL;
}

struct native_file *native_debug_file_find(const struct native_debug_search *search)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (search->build_id)
        g_ptr_array_add(paths, g_strdup_printf("%s/.build-id/%.2s/%s.debug", search->root,
                                               search->build_id, search->build_id + 2));
    if (search->link && !strchr(search->link, '/')) {
        g_ptr_array_add(paths, g_build_filename(search->folder, search->link, NULL));
        g_ptr_array_add(paths, g_build_filename(search->folder, ".debug", search->link, NULL));
        g_ptr_array_add(paths, g_build_filename(search->root, search->folder, search->link, NULL));
    }
    struct native_file *file = NULL;
    for (unsigned i = 0; search->container && i < paths->len && !file; i++) {
        g_autofree char *inside = g_build_filename(search->container, paths->pdata[i], NULL);
        file = candidate_open(search, inside);
    }
    for (unsigned i = 0; i < paths->len && !file; i++)
        file = candidate_open(search, paths->pdata[i]);
    return file;
}
