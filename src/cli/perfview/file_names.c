#include "cli/perfview/file_names.h"

static bool ends_with(const char *name, const char *suffix)
{
    size_t length = strlen(name), suffix_length = strlen(suffix);
    return length > suffix_length && g_ascii_strcasecmp(name + length - suffix_length, suffix) == 0;
}

static void extension_cut(char *path)
{
    char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    if (dot && dot > name)
        *dot = '\0';
}

const char *path_stem(struct arena *arena, const char *path)
{
    char *stem = arena_text(arena, path);
    if (ends_with(stem, ".etl.zip") || ends_with(stem, ".nettrace.zip"))
        extension_cut(stem);
    extension_cut(stem);
    return stem;
}

bool name_is_of_recording(const char *name)
{
    return ends_with(name, ".etl") || ends_with(name, ".etl.zip") || ends_with(name, ".nettrace");
}

const char *recording_name(struct arena *arena, const char *name)
{
    if (ends_with(name, ".nettrace") || strcmp(name, "/dev/null") == 0)
        return name;
    return arena_printf(arena, "%s.nettrace",
                        name_is_of_recording(name) ? path_stem(arena, name) : name);
}

const char *name_to_read(struct arena *arena, const struct surroundings *surroundings,
                         const char *name)
{
    if (surroundings->is_file(name))
        return name;
    const char *recording = recording_name(arena, name);
    return surroundings->is_file(recording) ? recording : name;
}

const char *snapshot_name(struct arena *arena, const struct surroundings *surroundings,
                          const char *name)
{
    const char *stem = path_stem(arena, name);
    const char *extension = ends_with(name, ".gcdump") ? name + strlen(stem) : ".gcdump";
    const char *path = arena_printf(arena, "%s%s", stem, extension);
    for (unsigned number = 1; surroundings->is_file(path); number++)
        path = arena_printf(arena, "%s.%u%s", stem, number, extension);
    return path;
}

bool name_check_writable(const char *name, GError **error)
{
    return (!strchr(name, '\\') && !(g_ascii_isalpha(name[0]) && name[1] == ':')) ||
           fail_usage(error, "'%s' is a path of Windows; name a file of this machine", name);
}
