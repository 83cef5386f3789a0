#include "server/shelf.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_LIMIT = 200, // characters
    ITEM_LIMIT_KB = 256,
    COUNT_LIMIT = 1000,
};

static char *item_path(const char *folder, const char *name)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    return g_strconcat(folder, "/", hash, ".json", NULL);
}

static const char *item_name(const json_t *item)
{
    return json_string_value(json_object_get(item, "name"));
}

// A copy with only the members of an item, or NULL if it lacks one.
static json_t *item_from(json_t *object)
{
    const char *format = "{s:s, s:s, s:s}", *name, *state, *text;
    if (json_unpack(object, format, "name", &name, "state", &state, "text", &text) != 0)
        return NULL;
    return json_pack(format, "name", name, "state", state, "text", text);
}

// NULL unless the file holds the item that its name stands for.
static json_t *item_load(const char *folder, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > ITEM_LIMIT_KB << 10)
        return NULL;
    json_auto_t *content = json_load_file(path, 0, NULL);
    json_auto_t *item = item_from(content);
    g_autofree char *proper_path = item ? item_path(folder, item_name(item)) : NULL;
    return g_strcmp0(proper_path, path) == 0 ? json_incref(item) : NULL;
}

static bool has_room(const char *folder, const char *path, GError **error)
{
    json_auto_t *earlier = item_load(folder, path);
    if (earlier)
        return true;
    if (access(path, F_OK) == 0)
        return fail_with(error, "%s is damaged; delete it, or choose another name", path);
    json_auto_t *items = shelf_list(folder);
    return json_array_size(items) < COUNT_LIMIT ||
           fail_usage(error, "no more than %d can be saved; delete some first", COUNT_LIMIT);
}

bool shelf_put(const char *folder, json_t *object, GError **error)
{
    json_auto_t *item = item_from(object);
    if (!item)
        return fail_usage(error, "an item has a name, a state and a text");
    if (!*item_name(item) || g_utf8_strlen(item_name(item), -1) > NAME_LIMIT)
        return fail_usage(error, "a name has 1 to %d characters", NAME_LIMIT);
    g_autofree char *content = json_dumps(item, JSON_INDENT(2));
    if (strlen(content) > ITEM_LIMIT_KB << 10)
        return fail_usage(error, "that is too long to save; the limit is %d KB", ITEM_LIMIT_KB);

    g_autofree char *path = item_path(folder, item_name(item));
    if (!has_room(folder, path, error))
        return false;
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return fail_errno(error, "cannot create %s", folder);
    return g_file_set_contents_full(path, content, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

bool shelf_remove(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = item_path(folder, name);
    json_auto_t *item = item_load(folder, path);
    return !item || unlink(path) == 0 || errno == ENOENT ||
           fail_errno(error, "cannot delete %s", path);
}

static int compare_items(const void *left, const void *right)
{
    const char *a = item_name(*(json_t *const *)left), *b = item_name(*(json_t *const *)right);
    return g_ascii_strcasecmp(a, b) ?: strcmp(a, b);
}

json_t *shelf_list(const char *folder)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_strconcat(folder, "/", name, NULL);
        json_t *item = item_load(folder, path);
        if (item)
            g_ptr_array_add(found, item);
    }
    g_ptr_array_sort(found, compare_items);
    json_t *items = json_array();
    for (unsigned i = 0; i < found->len; i++)
        json_array_append_new(items, found->pdata[i]);
    return items;
}
