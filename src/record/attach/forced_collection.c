#include "record/attach/forced_collection.h"

#include "analysis/gc/collection_figures.h"
#include "analysis/gc/gc_tracker.h"
#include "formats/diagnostics_ipc/ipc.h"
#include "import/import.h"
#include "record/runtime/keywords.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    BUFFER_MB = 32 // each thread of a server collector takes 100 KB of it
};

static bool stream_save(void *fd, struct bytes bytes, GError **error)
{
    return write(*(int *)fd, bytes.data, bytes.size) == (ssize_t)bytes.size ||
           fail_errno(error, "cannot keep the runtime's events");
}

static bool figures_find(const struct gc_tracker *tracker, struct forced_collection *figures)
{
    const struct gc_process *process =
        tracker->trace->processes.count > 0 ? gc_tracker_process(tracker, 0) : NULL;
    for (size_t i = 0; process && i < process->collections.count; i++) {
        const struct collection *gc = &process->collections.items[i];
        if (collection_is_complete(gc) && collection_is_induced(gc) &&
            gc->generation == GENERATION_2 && gc->kind == COLLECTION_BLOCKING) {
            *figures =
                (struct forced_collection){collection_before_bytes(gc), collection_after_bytes(gc),
                                           collection_promoted_bytes(gc), gc->pause_ns};
            return true;
        }
    }
    return false;
}

static bool figures_read(int fd, const char *label, struct forced_collection *figures,
                         GError **error)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(trace) events = NULL;
    if (!import_open(path, &events, error))
        return false;
    g_auto(scan) pass = {events};
    struct gc_tracker tracker = {events};
    gc_tracker_add_to(&tracker, &pass);
    bool is_read = scan_run(&pass, error);
    if (is_read)
        gc_tracker_finish(&tracker);
    bool is_found = is_read && (figures_find(&tracker, figures) ||
                                fail_with(error,
                                          "%s reported no full collection: its runtime is "
                                          "still starting, or cannot do that",
                                          label));
    gc_tracker_deinit(&tracker);
    return is_found;
}

bool forced_collection_run(struct runtime_client *client, struct forced_collection *figures,
                           GError **error)
{
    int fd = memfd_create("events", MFD_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "cannot keep the runtime's events");
    struct ipc_provider provider = {RUNTIME, KEYWORD_GC | KEYWORD_COLLECT, INFORMATIONAL};
    struct ipc_session session = {BUFFER_MB, .providers = &provider, .provider_count = 1};
    // The collection is over by the time that the session has started.
    bool is_done =
        runtime_client_start(client, &session, (struct stream_sink){stream_save, &fd}, error) &&
        runtime_client_stop(client, error) &&
        figures_read(fd, runtime_client_socket(client)->process->label, figures, error);
    close(fd);
    return is_done;
}
