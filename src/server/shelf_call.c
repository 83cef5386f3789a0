// The user's presets, and the notes on each trace.
#include "server/calls.h"
#include "server/json_writer.h"
#include "server/shelf.h"

static bool folder_find(struct call *call, const char *shelf, char **folder, GError **error)
{
    if (strcmp(shelf, "presets") == 0) {
        *folder = g_build_filename(g_get_user_config_dir(), "perfglass", shelf, NULL);
        return true;
    }
    if (strcmp(shelf, "notes") != 0)
        return fail_usage(error, "there is no shelf '%s'", shelf);
    struct served_file *file = NULL;
    g_autofree char *identity = NULL;
    if (!call_file(call, &file, error) ||
        !served_file_identify(file, &call->watch, &identity, error))
        return false;
    *folder = g_build_filename(g_get_user_data_dir(), "perfglass", shelf, identity, NULL);
    return true;
}

bool shelf_call(struct call *call, byte_buffer *out, GError **error)
{
    const char *shelf = NULL, *removed = NULL;
    json_t *put = NULL;
    g_autofree char *folder = NULL;
    if (!call_unpack(call, error, "{s:s, s?o, s?s}", "shelf", &shelf, "put", &put, "remove",
                     &removed) ||
        !folder_find(call, shelf, &folder, error) || (put && !shelf_put(folder, put, error)) ||
        (removed && !shelf_remove(folder, removed, error)))
        return false;
    json_auto_t *answer = json_pack("{s:o}", "items", shelf_list(folder));
    g_autofree char *text = json_dumps(answer, JSON_COMPACT);
    put_plain(out, text);
    return true;
}
