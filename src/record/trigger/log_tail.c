#include "record/trigger/log_tail.h"

#include "base/buffer.h"
#include "record/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 64 << 10,
    OVERLAP_BYTES = 4 << 10,
    PIECES_PER_READ = 64,
    SEAL_BYTES = 128,
};

#define LINE_END_WAIT_NS (NS_PER_SECOND / 4)
#define ROTATED_WAIT_NS (10 * NS_PER_SECOND) // its writer goes on in it until told to reopen

struct log_file {
    int fd; // or -1
    struct stat identity;
    off_t offset;
    byte_buffer seal; // the bytes before the offset, which change if the file is written anew
    byte_buffer line;
    bool is_line_new;
    int64_t grown_ns;
};

struct log_tail {
    char *path;
    line_handler *handler;
    void *state;
    struct log_file current, rotated;
    bool has_file;
};

static void file_close(struct log_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    buffer_deinit(&file->seal);
    buffer_deinit(&file->line);
    *file = (struct log_file){.fd = -1};
}

void log_tail_free(struct log_tail *tail)
{
    file_close(&tail->current);
    file_close(&tail->rotated);
    g_free(tail->path);
    g_free(tail);
}

static bool file_open(struct log_tail *tail)
{
    struct log_file *file = &tail->current;
    file->fd = open(tail->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    tail->has_file |= file->fd >= 0;
    return file->fd >= 0 && fstat(file->fd, &file->identity) == 0;
}

static struct bytes seal_read(const struct log_file *file, uint8_t room[SEAL_BYTES])
{
    off_t size = MIN(file->offset, SEAL_BYTES);
    ssize_t count = pread(file->fd, room, (size_t)size, file->offset - size);
    return (struct bytes){room, (size_t)MAX(count, 0)};
}

static bool end_find(struct log_tail *tail, GError **error)
{
    struct stat status;
    if (stat(tail->path, &status) != 0) {
        g_autofree char *folder = g_path_get_dirname(tail->path);
        if (errno != ENOENT)
            return fail_errno(error, "cannot read %s", tail->path);
        return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
               fail_with(error, "there is no folder %s", folder);
    }
    // Reading a pipe would take its lines from whoever they are for.
    if (!S_ISREG(status.st_mode))
        return fail_with(error, "%s is not a regular file", tail->path);
    if (!file_open(tail))
        return fail_errno(error, "cannot read %s", tail->path);
    struct log_file *file = &tail->current;
    file->offset = file->identity.st_size;
    uint8_t room[SEAL_BYTES];
    buffer_put(&file->seal, seal_read(file, room));
    return true;
}

bool log_tail_open(const char *path, line_handler *handler, void *state, struct log_tail **made,
                   GError **error)
{
    struct log_tail *tail = g_new(struct log_tail, 1);
    *tail = (struct log_tail){g_strdup(path), handler, state, {.fd = -1}, {.fd = -1}};
    if (!end_find(tail, error)) {
        log_tail_free(tail);
        return false;
    }
    *made = tail;
    return true;
}

static void line_hand_over(struct log_tail *tail, struct log_file *file)
{
    static const char *const byte_order_marks[] = {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"};
    struct bytes line = buffer_bytes(&file->line);
    for (size_t i = 0; i < G_N_ELEMENTS(byte_order_marks); i++) {
        struct bytes mark = bytes_of_text(byte_order_marks[i]);
        if (bytes_start_with(line, mark))
            line = (struct bytes){line.data + mark.size, line.size - mark.size};
    }
    line.size -= line.size > 0 && line.data[line.size - 1] == '\r';
    g_autofree char *text =
        g_utf8_make_valid(line.size > 0 ? (const char *)line.data : "", (gssize)line.size);
    file->is_line_new = false;
    tail->handler(tail->state, text);
}

// NULs are left out. They fill the hole that a writer leaves after a truncation, and half of ASCII
// in UTF-16.
static void bytes_take(struct log_tail *tail, struct log_file *file, struct bytes bytes)
{
    byte_buffer *line = &file->line;
    vector_reserve(line, PIECE_BYTES);
    for (const uint8_t *at = bytes.data; at < bytes.data + bytes.size; at++) {
        if (*at == '\n') {
            line_hand_over(tail, file);
            line->count = 0;
        } else if (*at != '\0') {
            line->items[line->count++] = *at;
            file->is_line_new = true;
        }
        if (line->count == PIECE_BYTES) {
            line_hand_over(tail, file);
            memcpy(line->items, line->items + PIECE_BYTES - OVERLAP_BYTES, OVERLAP_BYTES);
            line->count = OVERLAP_BYTES;
        }
    }
}

static void seal_extend(byte_buffer *seal, struct bytes bytes)
{
    size_t size = MIN(bytes.size, SEAL_BYTES), kept = MIN(seal->count, SEAL_BYTES - size);
    if (kept > 0)
        memmove(seal->items, seal->items + seal->count - kept, kept);
    seal->count = kept;
    buffer_put(seal, (struct bytes){bytes.data + bytes.size - size, size});
}

static void file_read(struct log_tail *tail, struct log_file *file, int64_t now_ns)
{
    if (file->fd < 0)
        return;
    uint8_t room[PIECE_BYTES];
    if (!bytes_equal(seal_read(file, room), buffer_bytes(&file->seal))) {
        if (file->is_line_new)
            line_hand_over(tail, file);
        file->seal.count = file->line.count = 0;
        file->offset = MAX(lseek(file->fd, 0, SEEK_DATA), 0);
        buffer_put(&file->seal, seal_read(file, room));
    }
    for (int i = 0; i < PIECES_PER_READ; i++) {
        ssize_t count = pread(file->fd, room, sizeof room, file->offset);
        if (count <= 0)
            break;
        file->offset += count;
        file->grown_ns = now_ns;
        seal_extend(&file->seal, (struct bytes){room, (size_t)count});
        bytes_take(tail, file, (struct bytes){room, (size_t)count});
    }
    if (file->is_line_new && (now_ns == INT64_MAX || now_ns - file->grown_ns >= LINE_END_WAIT_NS))
        line_hand_over(tail, file);
}

static bool is_same_file(const struct log_file *file, const struct stat *status)
{
    return file->fd >= 0 && file->identity.st_dev == status->st_dev &&
           file->identity.st_ino == status->st_ino;
}

void log_tail_read(struct log_tail *tail, int64_t now_ns)
{
    file_read(tail, &tail->rotated, now_ns);
    if (now_ns - tail->rotated.grown_ns > ROTATED_WAIT_NS)
        file_close(&tail->rotated);
    struct stat status;
    if (stat(tail->path, &status) == 0 && S_ISREG(status.st_mode) &&
        !is_same_file(&tail->current, &status)) {
        struct log_file before = tail->current;
        tail->current = tail->rotated;
        tail->rotated = before;
        tail->rotated.grown_ns = now_ns;
        file_read(tail, &tail->rotated, now_ns);
        if (!is_same_file(&tail->current, &status)) {
            file_close(&tail->current);
            file_open(tail);
        }
    }
    file_read(tail, &tail->current, now_ns);
}

bool log_tail_has_file(const struct log_tail *tail)
{
    return tail->has_file;
}
