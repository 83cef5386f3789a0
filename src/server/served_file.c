#include "server/served_file.h"

#include "import/import.h"
#include "server/kept_result.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    IDENTITY_BYTES = 256, // few, so that a file keeps its identity while it is being recorded
    WAIT_STEP_US = 20000,
};

void served_file_free(struct served_file *file)
{
    memo_free(file->results);
    memo_free(file->sources);
    trace_free(file->trace);
    g_checksum_free(file->start_hash);
    g_clear_error(&file->failure);
    g_cond_clear(&file->has_scanned);
    g_mutex_clear(&file->lock);
    g_free(file);
}

static GChecksum *start_hash_new(const char *path)
{
    GChecksum *hash = g_checksum_new(G_CHECKSUM_SHA256);
    FILE *stream = fopen(path, "rbe");
    if (stream) {
        uint8_t start[IDENTITY_BYTES];
        g_checksum_update(hash, start, (gssize)fread(start, 1, sizeof start, stream));
        fclose(stream);
    }
    return hash;
}

bool served_file_open(const char *path, size_t budget_bytes, struct served_file **opened,
                      GError **error)
{
    struct stat status = {0};
    bool is_stream =
        stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
    if (is_stream || strcmp(path, "-") == 0)
        return fail_with(
            error, "%s: the viewer reads a trace many times, so save it as a file first", path);
    struct trace *imported = NULL;
    if (!import_open(path, &imported, error))
        return false;
    struct served_file *file = *opened = g_new(struct served_file, 1);
    *file = (struct served_file){
        .path = imported->path,
        .size_bytes = status.st_size,
        .is_heap_snapshot = imported->is_heap_snapshot,
        .trace = imported,
        .sources = memo_new(budget_bytes / 3 * 2),
        .results = memo_new(budget_bytes / 3),
        .start_hash = start_hash_new(path),
    };
    g_mutex_init(&file->lock);
    g_cond_init(&file->has_scanned);
    return true;
}

static bool recall(struct served_file *file, struct query *query, struct trace *handle,
                   struct memo_entry **entry, GError **error)
{
    query->memo = file->sources;
    query->is_paged = true;
    return kept_result_recall(file->results, query, handle, entry, error);
}

void served_file_scan(struct served_file *file)
{
    g_autoptr(query) first = query_new(view_find(file->is_heap_snapshot ? "heap" : "stacks"));
    g_autoptr(memo_entry) entry = NULL;
    file->trace->watch = &file->first_scan;
    recall(file, first, file->trace, &entry, &file->failure);

    g_mutex_lock(&file->lock);
    file->is_scanned = true;
    g_cond_broadcast(&file->has_scanned);
    g_mutex_unlock(&file->lock);
}

void served_file_stop_scan(struct served_file *file)
{
    file->first_scan.stop_us = g_get_monotonic_time();
}

static bool scan_await(struct served_file *file, struct watch *watch, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    (void)locker;
    while (!file->is_scanned) {
        if (!watch_check(watch, error))
            return false;
        watch->progress = file->first_scan.progress;
        g_cond_wait_until(&file->has_scanned, &file->lock, g_get_monotonic_time() + WAIT_STEP_US);
    }
    return file->trace->is_catalogued || fail_with(error, "%s", file->failure->message);
}

bool served_file_precede(struct served_file *file, struct query *query, struct watch *watch,
                         GError **error)
{
    if (!scan_await(file, watch, error))
        return false;
    g_autoptr(trace) handle = trace_share(file->trace);
    query_add_earlier(query, handle, file->sources);
    return true;
}

bool served_file_ask(struct served_file *file, struct query *query, struct watch *watch,
                     struct memo_entry **entry, GError **error)
{
    if (!scan_await(file, watch, error))
        return false;
    g_autoptr(trace) handle = trace_share(file->trace);
    handle->watch = watch;
    return recall(file, query, handle, entry, error);
}

bool served_file_identify(struct served_file *file, struct watch *watch, char **identity,
                          GError **error)
{
    if (!scan_await(file, watch, error))
        return false;
    g_autoptr(GChecksum) hash = g_checksum_copy(file->start_hash);
    g_checksum_update(hash, (const uint8_t *)(file->trace->start_time ?: ""), -1);
    *identity = g_strdup(g_checksum_get_string(hash));
    return true;
}
