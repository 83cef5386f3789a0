#include "builders/trace_builder.h"
#include "import/import.h"
#include "unit.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

enum {
    BLOCK_EVENTS_COUNT = 10,
    PAYLOAD_BYTES = 400
};

// Its payloads do not compress, so a cut in an archive is about as far into the trace.
static struct stream noisy_stream(uint32_t blocks)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct stream built = stream_begin((struct stream_format){4, 8, true}, NULL);
    stream_add_type(&built, (struct stream_type){1, 1, "P", "E"});
    for (uint32_t sequence = 0; sequence < blocks * BLOCK_EVENTS_COUNT;) {
        uint32_t noise[BLOCK_EVENTS_COUNT][PAYLOAD_BYTES / 4];
        struct stream_event events[BLOCK_EVENTS_COUNT];
        for (size_t i = 0; i < BLOCK_EVENTS_COUNT; i++) {
            for (size_t k = 0; k < PAYLOAD_BYTES / 4; k++)
                noise[i][k] = g_rand_int(random);
            events[i] = (struct stream_event){1, ++sequence, .ticks = STREAM_START_TICKS,
                                              .payload = BYTES_OF(noise[i])};
        }
        stream_add_events(&built, events, BLOCK_EVENTS_COUNT);
    }
    stream_end(&built);
    return built;
}

// A note, and then this many copies of the content.
static byte_buffer zipped(struct bytes content, unsigned copies)
{
    byte_buffer out = {0};
    vector_reserve(&out, copies * content.size + 65536);
    struct archive *archive = archive_write_new();
    archive_write_set_format_zip(archive);
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open_memory(archive, out.items, out.capacity, &out.count);
    for (unsigned i = 0; i <= copies; i++) {
        struct bytes member = i > 0 ? content : LITERAL("only a note");
        g_autofree char *name = g_strdup_printf("%u.%s", i, i > 0 ? "bin" : "nettrace");
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (int64_t)member.size);
        assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
        assert_int_equal(archive_write_data(archive, member.data, member.size), member.size);
        archive_entry_free(entry);
    }
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
    return out;
}

static void on_event(void *count, const struct event *event G_GNUC_UNUSED)
{
    ++*(size_t *)count;
}

static event_handler *subscribe(void *count G_GNUC_UNUSED,
                                const struct event_type *type G_GNUC_UNUSED)
{
    return on_event;
}

static size_t events_scanned(struct trace *trace)
{
    size_t count = 0;
    assert_true(trace_scan(trace, &(struct event_subscriber){subscribe, &count}, NULL));
    return count;
}

static void assert_refused(struct bytes content, const char *reason)
{
    g_autoptr(trace) trace = NULL;
    g_autoptr(GError) error = NULL;
    assert_false(trace_of_bytes(content, &trace, &error) && trace_catalogue(trace, &error));
    assert_true(g_str_has_prefix(error->message, "/proc/self/fd/"));
    assert_non_null(strstr(error->message, reason));
    assert_null(strchr(error->message, '\n'));
}

static void what_is_not_one_trace_is_refused_in_one_line(void **state G_GNUC_UNUSED)
{
    assert_refused(LITERAL(""), "empty");
    assert_refused(LITERAL("\177ELF\2\1\1"), "not a trace");
    assert_refused(LITERAL("\x14\0\0\0!FastSerialization.1\4\4\1\0\0\0\0\0\0\0\0\4\0\0\0Heap\6"),
                   "not a trace");
    assert_refused(LITERAL("Nettrace\0\0"), "ends inside its header");
    assert_refused(LITERAL("Nettrace\0\0\0\0\7\0\0\0\0\0\0\0"), "version 7");
    assert_refused(LITERAL("PK\3\4\0\0"), "zip archive");
    g_auto(stream) built = noisy_stream(1);
    g_auto(byte_buffer) none = zipped(buffer_bytes(&built.out), 0);
    assert_refused(buffer_bytes(&none), "holds no");
    g_auto(byte_buffer) two = zipped(buffer_bytes(&built.out), 2);
    assert_refused(buffer_bytes(&two), "holds 2 traces");
}

static void a_zipped_trace_is_found_by_content_and_read_again(void **state G_GNUC_UNUSED)
{
    g_auto(stream) built = noisy_stream(200);
    g_auto(byte_buffer) zip = zipped(buffer_bytes(&built.out), 1);
    g_autoptr(trace) trace = NULL;
    assert_true(trace_of_bytes(buffer_bytes(&zip), &trace, NULL));
    for (int scan = 0; scan < 2; scan++) {
        assert_int_equal(events_scanned(trace), built.event_count);
        assert_int_equal(trace->event_count, built.event_count);
    }
    assert_null(trace->damage.first_cause);
}

static void a_cut_zip_gives_its_whole_blocks_and_says_so(void **state G_GNUC_UNUSED)
{
    g_auto(stream) built = noisy_stream(200);
    g_auto(byte_buffer) zip = zipped(buffer_bytes(&built.out), 1);
    for (size_t tenths = 1; tenths < 10; tenths += 4) {
        g_autoptr(trace) trace = NULL;
        assert_true(
            trace_of_bytes((struct bytes){zip.items, zip.count * tenths / 10}, &trace, NULL));
        size_t count = events_scanned(trace), share = built.event_count * tenths / 10;
        assert_in_range(count, share - 2 * BLOCK_EVENTS_COUNT, share);
        assert_int_equal(count % BLOCK_EVENTS_COUNT, 0);
        assert_int_equal(events_scanned(trace), count);
        assert_true(trace->damage.is_truncated);
        assert_non_null(strstr(trace->damage.first_cause, "zip"));
    }
}

static void a_pipe_is_read_once(void **state G_GNUC_UNUSED)
{
    g_auto(stream) built = noisy_stream(1);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], built.out.items, built.out.count), built.out.count);
    close(ends[1]);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", ends[0]);
    g_autoptr(trace) trace = NULL;
    assert_true(import_open(path, &trace, NULL));
    close(ends[0]);
    assert_int_equal(events_scanned(trace), built.event_count);
    g_autoptr(GError) error = NULL;
    assert_false(trace_scan(trace, NULL, &error));
    assert_non_null(strstr(error->message, "save it as a file"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_one_trace_is_refused_in_one_line),
        cmocka_unit_test(a_zipped_trace_is_found_by_content_and_read_again),
        cmocka_unit_test(a_cut_zip_gives_its_whole_blocks_and_says_so),
        cmocka_unit_test(a_pipe_is_read_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
