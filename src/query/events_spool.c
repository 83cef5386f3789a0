#include "query/events_spool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    WRITE_BYTES = 256 << 10
};

// As much of the activity follows it as is not zero, and then the payload.
struct record_head {
    int64_t time_ns;
    event_type_id type;
    thread_id thread;
    uint32_t payload_size, activity_size;
};

static const struct event_activity no_activity;

void event_spool_deinit(struct event_spool *spool)
{
    if (spool->stored_bytes > 0)
        close(spool->fd);
    buffer_deinit(&spool->latest);
    g_clear_error(&spool->failure);
}

static bool file_open(struct event_spool *spool)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "perfglass-XXXXXX", NULL);
    spool->fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    return spool->fd >= 0 && unlink(path) == 0;
}

static bool file_write(int fd, struct bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(fd, bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}

static void latest_store(struct event_spool *spool)
{
    if (!spool->failure && !((spool->stored_bytes > 0 || file_open(spool)) &&
                             file_write(spool->fd, buffer_bytes(&spool->latest))))
        error_set_from_errno(
            &spool->failure,
            "cannot keep these events in %s; choose fewer, or set TMPDIR to a folder with room",
            g_get_tmp_dir());
    spool->stored_bytes += spool->latest.count;
    spool->latest.count = 0;
}

// Few events have a related activity, which is the second half.
static uint32_t activity_size_of(const struct event_activity *activity)
{
    return memcmp(activity->related_id, no_activity.id, sizeof activity->id) != 0 ? sizeof *activity
           : memcmp(activity->id, no_activity.id, sizeof activity->id) != 0 ? sizeof activity->id
                                                                            : 0;
}

uint64_t event_spool_add(struct event_spool *spool, const struct event *event)
{
    if (spool->latest.count >= WRITE_BYTES)
        latest_store(spool);
    uint64_t place = spool->stored_bytes + spool->latest.count;
    struct record_head head = {event->time_ns, event->type->index, event->thread,
                               (uint32_t)event->payload.size, activity_size_of(event->activity)};
    buffer_put(&spool->latest, BYTES_OF(head));
    buffer_put(&spool->latest,
               (struct bytes){(const uint8_t *)event->activity, head.activity_size});
    buffer_put(&spool->latest, event->payload);
    return place;
}

// A record is either all stored or all among the latest.
static bool bytes_read(const struct event_spool *spool, uint64_t place, void *out, size_t size)
{
    if (place < spool->stored_bytes)
        return pread(spool->fd, out, size, (off_t)place) == (ssize_t)size;
    memcpy(out, spool->latest.items + (place - spool->stored_bytes), size);
    return true;
}

bool event_spool_read(const struct event_spool *spool, const struct trace *trace, uint64_t place,
                      struct spooled_event *out)
{
    struct record_head head;
    if (!bytes_read(spool, place, &head, sizeof head))
        return false;
    size_t size = (size_t)head.activity_size + head.payload_size;
    vector_reserve(&out->record, size + 1);
    if (!bytes_read(spool, place + sizeof head, out->record.items, size))
        return false;
    out->activity = no_activity;
    memcpy(&out->activity, out->record.items, head.activity_size);
    out->event = (struct event){
        .type = trace->event_types.items[head.type],
        .time_ns = head.time_ns,
        .thread = head.thread,
        .activity = &out->activity,
        .payload = {out->record.items + head.activity_size, head.payload_size},
    };
    return true;
}
