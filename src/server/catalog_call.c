// What the page can ask about: the files and the table of views.
#include "server/calls.h"
#include "server/json_writer.h"

static void put_file(byte_buffer *out, const struct served_file *file)
{
    g_autofree char *name = g_path_get_basename(file->path);
    put_plain(out, "{");
    put_text_member(out, "name", name);
    put_text_member(out, "path", file->path);
    put_exact_member(out, "size_bytes", integer_value(file->size_bytes));
    put_flag_member(out, "is_heap_snapshot", file->is_heap_snapshot);
    put_plain(out, "}");
}

// Leaves the object open.
static void begin_described(byte_buffer *out, const char *name, const char *summary)
{
    put_plain(begin_item(out), "{");
    put_text_member(out, "name", name);
    put_text_member(out, "summary", summary);
}

static void put_parameters(byte_buffer *out, const struct parameter *parameter)
{
    for (; parameter->name; parameter++) {
        begin_described(out, parameter->name, parameter->summary);
        put_plain(begin_member(out, "choices"), "[");
        for (size_t i = 0; parameter->choice && parameter->choice(i).name; i++) {
            begin_described(out, parameter->choice(i).name, parameter->choice(i).summary);
            put_plain(out, "}");
        }
        put_plain(out, "]}");
    }
}

bool catalog_call(struct call *call, byte_buffer *out, G_GNUC_UNUSED GError **error)
{
    put_plain(out, "{");
    put_text_member(out, "version", PERFGLASS_VERSION);
    put_plain(begin_member(out, "files"), "[");
    for (size_t i = 0; i < call->files->count; i++)
        put_file(begin_item(out), call->files->items[i]);
    put_plain(out, "]");
    put_plain(begin_member(out, "views"), "[");
    for (const struct view *const *view = views; *view; view++) {
        begin_described(out, (*view)->name, (*view)->summary);
        put_text_member(out, "details", (*view)->details);
        put_plain(begin_member(out, "parameters"), "[");
        put_parameters(out, (*view)->parameters);
        put_parameters(out, view_common_parameters(*view));
        put_plain(out, "]}");
    }
    put_plain(out, "]}");
    return true;
}
