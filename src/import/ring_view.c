#include "import/ring_view.h"

#include <errno.h>
#include <unistd.h>

static bool header_read(struct ring_view *view, int fd, off_t offset)
{
    ssize_t count = pread(fd, view->header, sizeof view->header, offset);
    return count > 0 && ring_layout_read((struct bytes){view->header, count}, &view->layout,
                                         &view->header_bytes);
}

// Keeps the blocks that both headers vouch for.
static bool view_narrow(struct ring_view *view, const struct ring_view *later)
{
    struct ring_layout was = view->layout, now = later->layout;
    if (now.lap < was.lap || (now.lap == was.lap && now.older_start <= was.older_start))
        return true;
    *view = *later;
    if (now.lap == was.lap) {
        view->layout.newer_end = was.newer_end;
        return true;
    }
    view->layout =
        (struct ring_layout){now.lap, now.older_start, was.newer_end, view->header_bytes};
    return now.lap == was.lap + 1 && now.older_start < was.newer_end;
}

bool ring_view_init(struct ring_view *view, int fd, int original_fd)
{
    struct ring_view later;
    if (!header_read(view, fd, 0))
        return false;
    if (original_fd >= 0)
        return header_read(&later, original_fd, 0) && view_narrow(view, &later);
    off_t trailer = lseek(fd, 0, SEEK_END) - (off_t)ring_trailer_bytes(view->header_bytes);
    return !header_read(&later, fd, trailer + NETTRACE_BLOCK_HEADER_BYTES) ||
           view_narrow(view, &later);
}

ssize_t ring_view_read(const struct ring_view *view, int fd, uint8_t *buffer, size_t size,
                       uint64_t offset)
{
    static const uint8_t end_block[NETTRACE_BLOCK_HEADER_BYTES];
    const struct {
        const uint8_t *data; // NULL for a part of the file
        uint64_t start, end;
    } parts[] = {
        {view->header, 0, view->header_bytes},
        {NULL, view->layout.older_start, view->layout.older_end},
        {NULL, view->header_bytes, view->layout.newer_end},
        {end_block, 0, sizeof end_block},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        uint64_t length = parts[i].end - parts[i].start;
        if (offset >= length) {
            offset -= length;
            continue;
        }
        size = MIN(size, length - offset);
        if (!parts[i].data)
            return TEMP_FAILURE_RETRY(pread(fd, buffer, size, (off_t)(parts[i].start + offset)));
        memcpy(buffer, parts[i].data + offset, size);
        return (ssize_t)size;
    }
    return 0;
}
