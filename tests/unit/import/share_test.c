#include "builders/trace_builder.h"
#include "import/import.h"
#include "unit.h"

#include <unistd.h>

enum {
    SAMPLE_COUNT = 5000, // enough for several reads
    SCANNER_COUNT = 4,
};

// A pid is used twice, and `last_tid` is the thread of the last sample.
static struct trace_builder builder_of(uint64_t last_tid)
{
    struct trace_builder builder = trace_builder_begin(6, 8, NULL);
    for (unsigned i = 0; i < SAMPLE_COUNT; i++) {
        builder.ms = i;
        builder.tid = i + 1 < SAMPLE_COUNT ? 10 + i % 7 : last_tid;
        if (i % (SAMPLE_COUNT / 2) == 0)
            build_process(&builder, PROCESS_CREATE, "app");
        build_cpu_sample(&builder, 1, FRAMES(0x1000));
    }
    stream_end(&builder.stream);
    return builder;
}

typedef struct opened {
    int fd;
    size_t size;
    struct trace *trace;
} opened;

static struct opened opened_new(void)
{
    g_auto(trace_builder) builder = builder_of(10);
    struct opened file = {.size = builder.stream.out.count};
    g_autofree char *path = memory_file(buffer_bytes(&builder.stream.out), &file.fd);
    assert_true(import_open(path, &file.trace, NULL) && trace_catalogue(file.trace, NULL));
    return file;
}

static void opened_deinit(struct opened *file)
{
    trace_free(file->trace);
    close(file->fd);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(opened, opened_deinit)

struct scanner {
    struct trace *trace;
    uint64_t digest;
    GError *error;
};

static void on_event(void *state, const struct event *event)
{
    struct scanner *scanner = state;
    scanner->digest = scanner->digest * 31 + event->type->index + event->time_ns + event->thread +
                      trace_process_of(scanner->trace, event->thread)->start_ns;
}

static event_handler *subscribe(void *state G_GNUC_UNUSED,
                                const struct event_type *type G_GNUC_UNUSED)
{
    return on_event;
}

static void *scan(void *pointer)
{
    struct scanner *scanner = pointer;
    trace_scan(scanner->trace, &(struct event_subscriber){subscribe, scanner}, &scanner->error);
    return NULL;
}

static void assert_scan_fails(struct trace *origin, struct watch *watch, const char *words)
{
    g_autoptr(trace) share = trace_share(origin);
    share->watch = watch;
    struct scanner scanner = {share};
    scan(&scanner);
    assert_non_null(scanner.error);
    assert_non_null(strstr(scanner.error->message, words));
    g_error_free(scanner.error);
}

static void shares_scan_at_once_and_outlive_their_origin(void **state G_GNUC_UNUSED)
{
    struct opened file = opened_new();
    struct scanner truth = {file.trace}, scanners[SCANNER_COUNT];
    scan(&truth);
    for (size_t i = 0; i < SCANNER_COUNT; i++)
        scanners[i] = (struct scanner){trace_share(i > 0 ? scanners[i - 1].trace : file.trace)};
    opened_deinit(&file);

    GThread *threads[SCANNER_COUNT];
    for (size_t i = 0; i < SCANNER_COUNT; i++)
        threads[i] = g_thread_new("scanner", scan, &scanners[i]);
    for (size_t i = 0; i < SCANNER_COUNT; i++) {
        g_thread_join(threads[i]);
        assert_null(scanners[i].error);
        assert_int_equal(scanners[i].digest, truth.digest);
        assert_int_equal(scanners[i].trace->processes.count, 2);
        trace_free(scanners[i].trace);
    }
}

static void a_watch_follows_a_scan_and_stops_it(void **state G_GNUC_UNUSED)
{
    g_auto(opened) file = opened_new();
    g_autoptr(trace) share = trace_share(file.trace);
    struct watch watch = {0};
    share->watch = &watch;
    assert_true(trace_scan(share, NULL, NULL));
    assert_true(watch.progress == 1);
    watch.stop_us = g_get_monotonic_time();
    assert_scan_fails(file.trace, &watch, "cancelled");
}

static void what_is_appended_is_not_read(void **state G_GNUC_UNUSED)
{
    g_auto(opened) file = opened_new();
    g_autoptr(trace) share = trace_share(file.trace);
    assert_int_equal(ftruncate(file.fd, (off_t)file.size * 2), 0);
    assert_true(trace_scan(share, NULL, NULL));
}

static void a_shortened_file_is_an_error(void **state G_GNUC_UNUSED)
{
    g_auto(opened) file = opened_new();
    for (size_t size = file.size; size > 0;) {
        size /= 16;
        assert_int_equal(ftruncate(file.fd, (off_t)size), 0);
        assert_scan_fails(file.trace, NULL, "has changed");
    }
}

static void assert_change_is_noticed(const byte_buffer *content)
{
    g_auto(opened) file = opened_new();
    assert_int_equal(pwrite(file.fd, content->items, content->count, 0), file.size);
    assert_scan_fails(file.trace, NULL, "has changed");
}

static void a_new_thread_a_new_type_or_lost_events_are_an_error(void **state G_GNUC_UNUSED)
{
    g_auto(trace_builder) new_thread = builder_of(99);
    assert_change_is_noticed(&new_thread.stream.out);

    g_auto(trace_builder) new_type = builder_of(10);
    byte_buffer *out = &new_type.stream.out;
    *(char *)memmem(out->items, out->count, "Universal.Events", 16) = 'X';
    assert_change_is_noticed(out);

    g_auto(trace_builder) holed = builder_of(10);
    memset(holed.stream.out.items + holed.stream.out.count / 4, 0xff, 1000);
    assert_change_is_noticed(&holed.stream.out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_scan_at_once_and_outlive_their_origin),
        cmocka_unit_test(a_watch_follows_a_scan_and_stops_it),
        cmocka_unit_test(what_is_appended_is_not_read),
        cmocka_unit_test(a_shortened_file_is_an_error),
        cmocka_unit_test(a_new_thread_a_new_type_or_lost_events_are_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
