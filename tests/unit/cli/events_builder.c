#include "events_builder.h"

#include "unit.h"

#include <math.h>
#include <unistd.h>

struct event_file event_file_begin(void)
{
    struct event_file file = {stream_begin((struct stream_format){6, 8, true}, NULL), .thread = 1};
    stream_add_thread(&file.stream, 1, 100, 11, "main");
    stream_add_thread(&file.stream, 2, 100, 12, "worker");
    stream_add_thread(&file.stream, 3, 200, 21, NULL);
    return file;
}

void event_file_deinit(struct event_file *file)
{
    stream_deinit(&file->stream);
    g_clear_pointer(&file->path, recording_remove);
}

static const char *fields_put(byte_buffer *out, const char *text);

// The codes are those of NetTraceFormat.md.
// NOLINTNEXTLINE(misc-no-recursion): as deep as a test's text
static const char *type_put(byte_buffer *out, const char *text)
{
    static const char letters[] = "{b12ilufdts[@";
    static const uint8_t codes[] = {1, 3, 6, 8, 9, 11, 12, 13, 14, 16, 18, 19, 25};
    vector_push(out, codes[strchr(letters, *text) - letters]);
    return *text == '{'                   ? fields_put(out, text + 1) + 1
           : *text == '[' || *text == '@' ? type_put(out, text + 1)
                                          : text + 1;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a test's text
static const char *fields_put(byte_buffer *out, const char *text)
{
    size_t start = buffer_begin_sized(out, 2);
    while (*text && *text != '}') {
        g_auto(byte_buffer) type = {0};
        text = type_put(&type, text) + 1;
        g_autofree char *name = g_strndup(text, strcspn(text, " }"));
        text += strlen(name);
        text += *text == ' ';
        size_t field = buffer_begin_sized(out, 2);
        put_counted_text(out, name);
        buffer_put(out, buffer_bytes(&type));
        buffer_end_sized(out, field, 2);
        out->items[start - 2]++;
    }
    return text;
}

uint32_t event_file_declare(struct event_file *file, const char *provider, uint32_t id,
                            uint8_t version, const char *name, const char *fields)
{
    g_auto(byte_buffer) list = {0};
    fields_put(&list, fields);
    stream_add_type(&file->stream, (struct stream_type){++file->type_count, id, provider, name,
                                                        version, .fields = buffer_bytes(&list)});
    return file->type_count;
}

void event_file_add(struct event_file *file, uint32_t type, const char *letters, ...)
{
    g_auto(byte_buffer) payload = {0};
    va_list values;
    va_start(values, letters);
    // NOLINTBEGIN(clang-analyzer-valist.Uninitialized): it loses track of va_start
    for (; *letters; letters++) {
        if (*letters == 's') {
            buffer_put_utf16z(&payload, va_arg(values, const char *));
        } else if (*letters == 'c') {
            struct bytes text = bytes_of_text(va_arg(values, const char *));
            buffer_put_unsigned(&payload, text.size, 2);
            buffer_put(&payload, text);
        } else if (*letters == 'v') {
            buffer_put_varuint(&payload, va_arg(values, uint64_t));
        } else if (*letters == 'p') {
            put_activity(&payload, va_arg(values, unsigned));
        } else if (strchr("fd", *letters)) {
            double twice = va_arg(values, double);
            float single = (float)twice;
            buffer_put(&payload, *letters == 'f' ? BYTES_OF(single) : BYTES_OF(twice));
        } else if (strchr("lut", *letters)) {
            buffer_put_unsigned(&payload, va_arg(values, uint64_t), 8);
        } else {
            buffer_put_unsigned(&payload, va_arg(values, unsigned),
                                g_ascii_isdigit(*letters) ? *letters - '0' : 4);
        }
    }
    // NOLINTEND(clang-analyzer-valist.Uninitialized)
    va_end(values);
    struct stream_event event = {
        .type = type,
        .sequence = ++file->sequence,
        .thread = file->thread,
        .capture_thread = 1,
        .ticks = STREAM_START_TICKS + llround(file->ms * STREAM_TICKS_PER_MS),
        .activity = file->activity,
        .related_activity = file->related_activity,
        .frames = file->frames,
        .depth = file->depth,
        .payload = buffer_bytes(&payload),
    };
    stream_add_events(&file->stream, &event, 1);
}

const char *event_file_path(struct event_file *file)
{
    if (!file->path) {
        stream_end(&file->stream);
        int fd = g_file_open_tmp(NULL, &file->path, NULL);
        assert_int_equal(write(fd, file->stream.out.items, file->stream.out.count),
                         file->stream.out.count);
        close(fd);
    }
    return file->path;
}

static void json_append(GString *out, const json_t *value)
{
    g_autofree char *text =
        json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(12));
    g_string_append(out, text ? g_strdelimit(text, "\"", '\'') : "absent");
}

void assert_rows(struct event_file *file, const char *arguments, const char *members,
                 const char *expected)
{
    json_t *answer = cli_json(event_file_path(file), arguments),
           *rows = json_object_get(answer, "rows");
    g_auto(GStrv) names = g_strsplit(members, ",", 0);
    g_autoptr(GString) found = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (char **name = names; *name; name++) {
            g_string_append(found, name > names ? "," : i > 0 ? ";" : "");
            json_append(found, json_object_get(json_array_get(rows, i), *name));
        }
    }
    json_decref(answer);
    if (strcmp(found->str, expected) != 0)
        fail_msg("%s\n    gave %s\nexpected %s", arguments, found->str, expected);
}

void assert_answer(struct event_file *file, const char *arguments, const char *path,
                   const char *expected)
{
    json_t *answer = cli_json(event_file_path(file), arguments);
    g_autofree char *text = g_strdelimit(g_strdup(expected), "'", '"');
    assert_json(answer, path, text);
    json_decref(answer);
}

void assert_says(struct event_file *file, const char *arguments, int status, const char *text)
{
    g_auto(finished) run = cli_run(event_file_path(file), arguments);
    if (run.status != status || (!strstr(run.out, text) && !strstr(run.err, text)))
        fail_msg("%s: status %d, and '%s' is wanted in:\n%s%s", arguments, run.status, text,
                 run.out, run.err);
}
