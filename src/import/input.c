#include "import/input.h"

#include "base/cursor.h"
#include "import/ring_view.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIMIT_BYTES (INPUT_LIMIT_GB * 1000000000LL)

enum {
    ARCHIVE_BLOCK_BYTES = 64 << 10,
    RING_COPY_ATTEMPTS = 20,
};

struct input {
    int fd;
    bool is_zipped;
    struct archive *archive; // NULL for a plain file
    size_t member;
    struct cursor block; // what is left of the archive's last block
    char *damage;
    bool is_being_recorded, is_ring;
    struct ring_view ring;
    uint64_t ring_offset;

    uint8_t start[INPUT_START_BYTES];
    size_t start_size;
    uint64_t offset;
    uint64_t end;        // of the first reading; UINT64_MAX until that is known
    uint64_t size_bytes; // of the file when it was opened
};

void input_free(struct input *input)
{
    if (!input)
        return;
    archive_read_free(input->archive);
    close(input->fd);
    g_free(input->damage);
    g_free(input);
}

static bool fail_too_large(GError **error)
{
    return fail_with(error, "the trace is larger than the limit of %d GB", INPUT_LIMIT_GB);
}

static const char *archive_problem(struct input *input)
{
    const char *problem = archive_error_string(input->archive);
    return problem ? problem : "it is damaged";
}

// Block by block, since archive_read_data drops what it has copied when a later block fails.
static size_t member_read(struct input *input, uint8_t *buffer, size_t size)
{
    while (input->block.left == 0) {
        if (input->damage)
            return 0;
        const void *data = NULL;
        size_t count = 0;
        la_int64_t offset;
        int status = archive_read_data_block(input->archive, &data, &count, &offset);
        if (status == ARCHIVE_EOF)
            return 0;
        if (status == ARCHIVE_OK)
            input->block = cursor_over((struct bytes){data, count});
        else
            input->damage = g_strchomp(g_strdup(archive_problem(input)));
    }
    struct bytes part = cursor_slice(&input->block, MIN(size, input->block.left));
    memcpy(buffer, part.data, part.size);
    return part.size;
}

static bool raw_read(struct input *input, uint8_t *buffer, size_t size, size_t *count,
                     GError **error)
{
    ssize_t result = input->is_ring
                         ? ring_view_read(&input->ring, input->fd, buffer, size, input->ring_offset)
                     : input->archive ? (ssize_t)member_read(input, buffer, size)
                                      : TEMP_FAILURE_RETRY(read(input->fd, buffer, size));
    *count = MAX(result, 0);
    input->ring_offset += *count;
    return result >= 0 || fail_errno(error, "cannot read it");
}

static bool start_read(struct input *input, GError **error)
{
    input->offset = input->ring_offset = input->start_size = input->block.left = 0;
    g_clear_pointer(&input->damage, g_free);
    for (size_t count = 1; count > 0 && input->start_size < INPUT_START_BYTES;) {
        if (!raw_read(input, input->start + input->start_size,
                      INPUT_START_BYTES - input->start_size, &count, error))
            return false;
        input->start_size += count;
    }
    return true;
}

static bool file_restart(struct input *input, GError **error)
{
    g_clear_pointer(&input->archive, archive_read_free);
    if (lseek(input->fd, 0, SEEK_SET) == 0)
        return true;
    return fail_errno(error, "this needs to read it twice, so save it as a file first");
}

static bool archive_restart(struct input *input, GError **error)
{
    if (!file_restart(input, error))
        return false;
    input->archive = archive_read_new();
    archive_read_support_format_zip(input->archive);
    if (archive_read_open_fd(input->archive, input->fd, ARCHIVE_BLOCK_BYTES) != ARCHIVE_OK)
        return fail_with(error, "cannot open the zip archive: %s", archive_problem(input));
    return true;
}

// A name that the locale cannot spell is only a warning, and we do not use names.
static bool member_next(struct input *input, struct archive_entry **entry)
{
    int status = archive_read_next_header(input->archive, entry);
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

static bool member_choose(struct input *input, bool (*recognise)(struct bytes), GError **error)
{
    if (!archive_restart(input, error))
        return false;
    size_t traces = 0;
    g_autofree char *problem = NULL;
    struct archive_entry *entry;
    for (size_t member = 0; member_next(input, &entry); member++) {
        if (archive_entry_size(entry) > LIMIT_BYTES)
            return fail_too_large(error);
        if (!start_read(input, error))
            return false;
        if (input->damage && !problem)
            problem = g_strdup(input->damage);
        if (recognise(input_start(input)) && traces++ == 0)
            input->member = member;
    }
    if (traces > 1)
        return fail_with(error, "the zip archive holds %zu traces: unpack it and name one", traces);
    if (traces == 0 && (problem || archive_error_string(input->archive)))
        return fail_with(error, "cannot read the zip archive: %s",
                         problem ? problem : archive_problem(input));
    return traces == 1 || fail_with(error, "the zip archive holds no trace or heap snapshot");
}

static bool member_open(struct input *input, GError **error)
{
    if (!archive_restart(input, error))
        return false;
    struct archive_entry *entry;
    for (size_t member = 0; member <= input->member; member++) {
        if (!member_next(input, &entry))
            return fail_with(error, "cannot read the zip archive: %s", archive_problem(input));
    }
    return start_read(input, error);
}

static bool copy_write(struct input *input, int copy_fd, GError **error)
{
    g_autofree uint8_t *buffer = g_malloc(ARCHIVE_BLOCK_BYTES);
    for (size_t count = 1; count > 0;) {
        off_t offset = (off_t)input->offset;
        if (!input_read(input, buffer, ARCHIVE_BLOCK_BYTES, &count, error))
            return false;
        if (pwrite(copy_fd, buffer, count, offset) != (ssize_t)count)
            return fail_with(error,
                             "%s has no room for a copy of its ring; TMPDIR chooses another place",
                             g_get_tmp_dir());
    }
    input->end = UINT64_MAX;
    return true;
}

static bool fail_unreadable_ring(GError **error)
{
    return fail_with(error, "the header of its ring is damaged, or the ring was overwritten as "
                            "fast as it was copied");
}

static bool ring_copy(struct input *input, bool is_live, int copy_fd, GError **error)
{
    for (unsigned attempt = 1;; attempt++) {
        if (!copy_write(input, copy_fd, error))
            return false;
        if (ring_view_init(&input->ring, copy_fd, is_live ? input->fd : -1))
            return true;
        if (!is_live || attempt == RING_COPY_ATTEMPTS)
            return fail_unreadable_ring(error);
        if (!file_restart(input, error) || !start_read(input, error))
            return false;
    }
}

// From here on, the input is an unlinked copy.
static bool ring_copy_open(struct input *input, bool is_live, GError **error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "perfglass-XXXXXX", NULL);
    int copy_fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (copy_fd < 0)
        return fail_errno(error, "cannot copy its ring to %s (TMPDIR chooses another place)",
                          g_get_tmp_dir());
    unlink(path);
    bool is_copied = ring_copy(input, is_live, copy_fd, error);
    g_clear_pointer(&input->archive, archive_read_free);
    close(input->fd);
    input->fd = copy_fd;
    input->is_zipped = false;
    input->size_bytes = input->offset;
    return is_copied;
}

// A ring is read out of order, and has to stand still.
static bool ring_open(struct input *input, GError **error)
{
    bool is_in_place = !input->is_zipped && input->size_bytes > 0;
    bool is_live = is_in_place && input->is_being_recorded;
    if (is_live || !is_in_place) {
        if (!ring_copy_open(input, is_live, error))
            return false;
    } else if (!ring_view_init(&input->ring, input->fd, -1)) {
        return fail_unreadable_ring(error);
    }
    input->is_ring = true;
    return start_read(input, error);
}

bool input_has_recorder(int fd)
{
    bool is_locked = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    flock(fd, LOCK_UN);
    return is_locked;
}

bool input_is_being_recorded(const struct input *input)
{
    return input->is_being_recorded;
}

bool input_open(const char *path, bool (*recognise)(struct bytes start), struct input **opened,
                GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "cannot open it");
    g_autoptr(input) file = g_new0(struct input, 1);
    file->fd = fd;
    file->end = UINT64_MAX;
    file->is_being_recorded = input_has_recorder(fd);

    struct stat status;
    file->size_bytes = fstat(fd, &status) == 0 ? status.st_size : 0;
    if (file->size_bytes > LIMIT_BYTES)
        return fail_too_large(error);
    if (!start_read(file, error))
        return false;
    file->is_zipped = bytes_start_with(input_start(file), bytes_of_text("PK\3\4"));
    if (file->is_zipped && !(member_choose(file, recognise, error) && member_open(file, error)))
        return false;
    if (ring_layout_is_announced(input_start(file)) && !ring_open(file, error))
        return false;
    *opened = g_steal_pointer(&file);
    return true;
}

struct bytes input_start(const struct input *input)
{
    return (struct bytes){input->start, input->start_size};
}

uint64_t input_size_bytes(const struct input *input)
{
    return input->size_bytes;
}

bool input_read(struct input *input, uint8_t *buffer, size_t size, size_t *count, GError **error)
{
    size = MIN(size, input->end - input->offset);
    *count = 0;
    if (input->offset < input->start_size) {
        *count = MIN(size, input->start_size - input->offset);
        memcpy(buffer, input->start + input->offset, *count);
    } else if (size > 0 && !raw_read(input, buffer, size, count, error)) {
        return false;
    }
    input->offset += *count;
    if (*count == 0 && input->end == UINT64_MAX)
        input->end = input->offset;
    if (*count == 0 && input->offset < input->end)
        return input_fail_changed(error);
    return input->offset <= LIMIT_BYTES || fail_too_large(error);
}

const char *input_damage(const struct input *input)
{
    return input->damage;
}

float input_progress(const struct input *input)
{
    uint64_t done =
        input->archive ? (uint64_t)archive_filter_bytes(input->archive, -1) : input->offset;
    return input->size_bytes > 0 ? MIN((float)done / (float)input->size_bytes, 1) : 0;
}

bool input_rewind(struct input *input, GError **error)
{
    struct input before = *input;
    if (!(input->is_zipped ? member_open(input, error)
                           : file_restart(input, error) && start_read(input, error)))
        return false;
    // A recorder writes over its end mark, which in a very short file lies within the start.
    bool is_same = before.end <= 2 * INPUT_START_BYTES ||
                   bytes_equal(input_start(input), input_start(&before));
    return is_same || input_fail_changed(error);
}

bool input_clone(const struct input *input, struct input **clone, GError **error)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", input->fd);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return fail_errno(error, "cannot open it again");
    *clone = g_memdup2(input, sizeof *input);
    (*clone)->fd = fd;
    (*clone)->archive = NULL;
    (*clone)->damage = NULL;
    return true;
}

bool input_fail_changed(GError **error)
{
    return fail_with(error, "the file has changed since it was first read; open it again");
}
