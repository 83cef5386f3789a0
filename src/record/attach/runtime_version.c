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

// NULL if the runtime is linked in, as in an application that is published as one file.
static char *library_path(uint32_t pid)
{
    g_autoptr(GArray) mappings = proc_executable_mappings(pid);
    for (unsigned i = 0; i < mappings->len; i++) {
        const char *path = g_array_index(mappings, struct proc_mapping, i).path;
        if (strstr(path, "/libcoreclr.so"))
            return g_strdup(path);
    }
    return NULL;
}

char *runtime_version_of(uint32_t pid)
{
    g_autofree char *library = library_path(pid);
    const char *shared = library ? strstr(library, SHARED_FOLDER) : NULL;
    const char *version = shared ? shared + strlen(SHARED_FOLDER) : "";
    if (strchr(version, '/'))
        return g_strndup(version, strcspn(version, "/"));
    g_autofree char *file = library ? g_strdup_printf("/proc/%u/root%s", pid, library)
                                    : g_strdup_printf("/proc/%u/exe", pid);
    return version_in_file(file);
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

// See dotnet/runtime pull request 117286.
bool runtime_is_harmed_by_dumps(uint32_t pid)
{
    g_autofree char *library = library_path(pid);
    g_autofree char *version = library ? NULL : runtime_version_of(pid);
    unsigned major = runtime_version_major(version);
    return major == 8 || major == 9;
}
