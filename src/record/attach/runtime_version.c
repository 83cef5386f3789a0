#include "record/attach/runtime_version.h"

#include "record/target/proc_files.h"

#include <stdio.h>

#define SHARED_FOLDER "/Microsoft.NETCore.App/"

// From .NET 5 on, the stamp "8.0.1525.16413" stands for 8.0.15. Before that it says nothing of use.
char *runtime_version_in(struct bytes library)
{
    static const char mark[] = "@(#)Version ";
    const uint8_t *at =
        library.size > 0 ? memmem(library.data, library.size, mark, strlen(mark)) : NULL;
    if (!at)
        return NULL;
    g_autofree char *stamp =
        g_strndup((const char *)at, MIN((size_t)(library.data + library.size - at), 40));
    unsigned major, minor, build;
    // NOLINTNEXTLINE(cert-err34-c): the widths rule out an overflow
    if (sscanf(stamp + strlen(mark), "%3u.%3u.%6u.", &major, &minor, &build) != 3 || major < 5)
        return NULL;
    return g_strdup_printf("%u.%u.%u", major, minor, build / 100);
}

static char *version_in_file(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file ? runtime_version_in((struct bytes){(uint8_t *)g_mapped_file_get_contents(file),
                                                    g_mapped_file_get_length(file)})
                : NULL;
}

char *runtime_version_of(uint32_t pid)
{
    g_autoptr(GArray) mappings = proc_executable_mappings(pid);
    for (unsigned i = 0; i < mappings->len; i++) {
        const char *path = g_array_index(mappings, struct proc_mapping, i).path;
        const char *library = strstr(path, "/libcoreclr.so");
        const char *shared = strstr(path, SHARED_FOLDER);
        if (!library)
            continue;
        if (shared && shared + strlen(SHARED_FOLDER) < library) {
            const char *version = shared + strlen(SHARED_FOLDER);
            return g_strndup(version, (size_t)(library - version));
        }
        g_autofree char *own_copy = g_strdup_printf("/proc/%u/root%s", pid, path);
        return version_in_file(own_copy);
    }
    // An application that is published as one file has the runtime linked in.
    g_autofree char *program = g_strdup_printf("/proc/%u/exe", pid);
    return version_in_file(program);
}

unsigned runtime_version_major(const char *version)
{
    return version ? (unsigned)g_ascii_strtoull(version, NULL, 10) : 0;
}

bool runtime_collects_at_stops(uint32_t pid)
{
    g_autofree char *version = runtime_version_of(pid);
    return runtime_version_major(version) < 10;
}
