#include "record/output/numbered_path.h"

#include <glib.h>

// The path's end if it has none.
static const char *extension_of(const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path,
               *dot = strrchr(name, '.');
    return dot && dot != name ? dot : strchr(name, '\0');
}

char *path_without_extension(const char *path)
{
    return g_strndup(path, extension_of(path) - path);
}

char *path_with_unused_number(const char *path)
{
    g_autofree char *stem = path_without_extension(path);
    for (unsigned number = 1;; number++) {
        char *name = g_strdup_printf("%s.%u%s", stem, number, extension_of(path));
        if (!g_file_test(name, G_FILE_TEST_EXISTS))
            return name;
        g_free(name);
    }
}
