// Records numbered events into small rings, and reads the file after every write that it gets.
#include "import/import.h"
#include "record/clock.h"
#include "record/output/recording.h"
#include "unit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PATH "ring.nettrace"
#define COPY "copy.nettrace"
#define WARNING "Something is amiss."

enum {
    STEP_NS = 1000, // event N is this many times N after the start
    PAGE_BYTES = 4096,
    PID = 77,
};

struct rig {
    struct output_file *file;
    struct recording recording;
    struct live_process *process;
    struct recorded_type *type;
    GRand *random;
    int64_t start_ns;
    uint64_t added, stored; // events; the latter by a write that has returned
    GBytes *earlier;        // the file some writes ago
    unsigned copy_count;
    void (*after_write)(struct rig *rig);
    int64_t writes_left; // before the disk is full; negative for ever
};

static struct rig *watched; // NOLINT: pwrite has no other way to it

// Takes the place of libc's. A kill divides a write only between pages.
ssize_t pwrite(int fd, const void *data, size_t size, off_t offset) // NOLINT
{
    struct rig *rig = watched;
    size_t first_page = MIN(size, PAGE_BYTES - (size_t)offset % PAGE_BYTES);
    if (rig && size > sizeof(uint32_t) && first_page < size && g_rand_boolean(rig->random))
        size = first_page;
    if (rig && rig->writes_left >= 0 && rig->writes_left-- == 0) {
        rig->writes_left = 0;
        errno = ENOSPC;
        return -1;
    }
    ssize_t count = syscall(SYS_pwrite64, fd, data, size, offset);
    watched = NULL;
    if (rig && rig->after_write)
        rig->after_write(rig);
    watched = rig;
    return count;
}

static void rig_init(struct rig *rig, uint32_t seed, uint64_t ring_bytes)
{
    *rig = (struct rig){.process = live_process_new(PID, "subject"),
                        .random = g_rand_new_with_seed(seed),
                        .writes_left = -1};
    assert_true(output_file_create(PATH, &rig->file, NULL));
    recording_init(
        &rig->recording, rig->file,
        (struct recording_settings){.segment_limit_bytes = 64000000, .ring_bytes = ring_bytes});
    rig->start_ns = rig->recording.ring.header.start.time_ns;
    rig->type =
        segment_type(&rig->recording.segment, &(struct nettrace_metadata){"Test", "Numbered", 1});
    warnings_add(&rig->recording.warnings, WARNING);
    struct output_names names = {0};
    assert_true(recording_write(&rig->recording, INT64_MIN, NULL));
    assert_true(output_file_publish(rig->file, false, &names, NULL));
    g_free(names.path);
    watched = rig;
}

static void rig_deinit(struct rig *rig)
{
    watched = NULL;
    recording_deinit(&rig->recording);
    output_file_free(rig->file);
    live_process_unref(rig->process);
    g_rand_free(rig->random);
    g_clear_pointer(&rig->earlier, g_bytes_unref);
}

static struct place place_next(const struct rig *rig, uint32_t tid)
{
    return (struct place){rig->process, tid, 0, rig->start_ns + (int64_t)rig->added * STEP_NS};
}

static bool events_write(struct rig *rig, unsigned count, int largest_bytes, GError **error)
{
    static const uint64_t frame = LABEL_FOR_KERNEL;
    g_autofree uint64_t *payload = g_malloc0(largest_bytes);
    for (unsigned i = 0; i < count; i++) {
        payload[0] = ++rig->added;
        size_t size = g_rand_int_range(rig->random, sizeof *payload, largest_bytes);
        timeline_add(&rig->recording.timeline,
                     &(struct timeline_entry){place_next(rig, PID + rig->added % 3), rig->type,
                                              .stack = BYTES_OF(frame),
                                              .payload = {(uint8_t *)payload, size}});
    }
    bool is_written = recording_write(&rig->recording, INT64_MAX, error);
    rig->stored = is_written ? rig->added : rig->stored;
    return is_written;
}

struct window {
    const struct trace *trace;
    uint64_t first, last; // 0 without events
    uint64_t waiting_count, mark_count, exited_count;
    uint64_t still_ns; // summed over Stuck events
    uint64_t dropped_bytes;
    int64_t duration_ns;
    bool is_finished;
    size_t warning_count, thread_count;
};

static void on_numbered(void *state, const struct event *event)
{
    struct window *window = state;
    if (event->payload.size == 0) {
        window->exited_count++;
        return;
    }
    uint64_t number;
    memcpy(&number, event->payload.data, sizeof number);
    window->first = window->first ?: number;
    assert_true(window->last == 0 || number == window->last + 1);
    window->last = number;
    assert_int_equal(event->time_ns + window->trace->dropped_ns, number * STEP_NS);
    assert_in_range(event->time_ns, 0, (number - window->first + 1) * STEP_NS);
}

static void on_waiting(void *state, const struct event *event G_GNUC_UNUSED)
{
    ((struct window *)state)->waiting_count++;
}

static void on_mark(void *state, const struct event *event G_GNUC_UNUSED)
{
    ((struct window *)state)->mark_count++;
}

static void on_stuck(void *state, const struct event *event)
{
    struct perfglass_stuck_fields fields;
    assert_true(event_decode(event, &fields));
    ((struct window *)state)->still_ns += fields.StillNs.number;
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    if (event_is(type->identity, PROVIDER_PERFGLASS, PERFGLASS_STUCK))
        return on_stuck;
    if (event_is(type->identity, PROVIDER_PERFGLASS, PERFGLASS_WAITING))
        return on_waiting;
    if (event_is(type->identity, PROVIDER_PERFGLASS, PERFGLASS_MARK))
        return on_mark;
    return strcmp(type->provider, "Test") == 0 ? on_numbered : NULL;
}

static struct window window_scan(struct trace *trace)
{
    struct window window = {trace};
    assert_true(trace_scan(trace, &(struct event_subscriber){subscribe, &window}, NULL));
    const struct trace_damage *damage = &trace->damage;
    assert_int_equal(damage->lost_events + damage->damaged_blocks + damage->damaged_events, 0);
    if (window.last > 0) {
        assert_int_equal(trace->processes.count, 1);
        assert_string_equal(trace->processes.items[0].name, "subject");
        assert_true(trace->code.mappings.items[0].symbols.sightings.count > 0);
        assert_string_equal(trace->warnings.items[0], WARNING);
    }
    window.dropped_bytes = trace->dropped_bytes;
    window.duration_ns = trace->duration_ns;
    window.is_finished = !damage->is_truncated;
    window.warning_count = trace->warnings.count;
    window.thread_count = trace->threads.count;
    window.trace = NULL;
    return window;
}

static struct window window_read(const char *path)
{
    struct rig *rig = g_steal_pointer(&watched);
    g_autoptr(trace) trace = NULL;
    assert_true(import_open(path, &trace, NULL));
    watched = rig;
    return window_scan(trace);
}

static GBytes *image_take(void)
{
    char *content;
    size_t size;
    assert_true(g_file_get_contents(PATH, &content, &size, NULL));
    return g_bytes_new_take(content, size);
}

// Copies the start of one image and the rest of another, as a slow copier would.
static void copy_make(GBytes *first, size_t split, GBytes *second)
{
    int fd = open(COPY, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    size_t rest = g_bytes_get_size(second) - split;
    assert_int_equal(write(fd, g_bytes_get_data(first, NULL), split), split);
    assert_int_equal(write(fd, (const char *)g_bytes_get_data(second, NULL) + split, rest), rest);
    close(fd);
}

// As a reader that knows nothing of rings. Gives how many blocks it would skip.
static unsigned blocks_walk(GBytes *image)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(image, &size);
    unsigned skipped = 0;
    bool is_after_gap = false;
    uint32_t word = 1;
    for (size_t at = 20; word != 0; at += sizeof word + word % (1 << 24)) {
        assert_true(at + sizeof word <= size);
        memcpy(&word, data + at, sizeof word);
        bool is_filler = word >> 24 == NETTRACE_RING_FILLER;
        assert_true(is_filler || word >> 24 <= NETTRACE_LABELS);
        if (is_after_gap && !is_filler && word != 0) // a segment, which forgets all before it
            assert_true(word >> 24 == NETTRACE_SEQUENCE_POINT && data[at + 12] == 3);
        is_after_gap = is_filler;
        skipped += is_filler;
    }
    return skipped;
}

static void assert_is_near(uint64_t size, uint64_t wanted)
{
    assert_in_range(size, wanted - wanted / 10, wanted + wanted / 10);
}

static void kill_check(struct rig *rig)
{
    g_autoptr(GBytes) image = image_take();
    blocks_walk(image);
    copy_make(image, 0, image);
    struct window window = window_read(COPY);
    assert_true(window.last >= rig->stored);
    if (window.dropped_bytes > 0)
        assert_is_near(g_bytes_get_size(image), rig->recording.ring_bytes);
}

static void a_kill_after_any_write_leaves_the_newest_events_in_order(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 1; seed <= 3; seed++) {
        struct rig rig;
        uint64_t ring_bytes = 20000 + seed * 4099;
        rig_init(&rig, seed, ring_bytes);
        rig.after_write = kill_check;
        while (recording_written_bytes(&rig.recording) < 3 * ring_bytes) {
            bool is_burst = g_rand_int_range(rig.random, 0, 15) == 0;
            unsigned count = is_burst ? 400 : g_rand_int_range(rig.random, 0, 20);
            assert_true(events_write(&rig, count, 200, NULL));
        }
        struct window live = window_read(PATH);
        assert_true(recording_finish(&rig.recording, rig.process, "done", NULL));
        struct window finished = window_read(PATH);
        assert_true(finished.is_finished && !live.is_finished && finished.last == rig.added);
        assert_true(live.last == rig.added && live.first <= finished.first);
        g_autoptr(GBytes) image = image_take();
        assert_int_equal(blocks_walk(image), 0);
        assert_is_near(g_bytes_get_size(image), ring_bytes);
        rig_deinit(&rig);
    }
}

static void slow_copy_check(struct rig *rig)
{
    GBytes *image = image_take();
    if (rig->earlier) {
        int32_t size = (int32_t)g_bytes_get_size(rig->earlier);
        copy_make(rig->earlier, g_rand_int_range(rig->random, MIN(size - 1, 1024), size), image);
        // A trailer that was on the move is missing from the copy.
        if (g_bytes_get_size(image) == (size_t)size)
            window_read(COPY);
    }
    if (!rig->earlier || ++rig->copy_count % 12 == 0) {
        g_clear_pointer(&rig->earlier, g_bytes_unref);
        rig->earlier = g_bytes_ref(image);
    }
    g_bytes_unref(image);
}

static void a_slow_copy_leaves_out_what_was_overwritten(void **state G_GNUC_UNUSED)
{
    struct rig rig;
    rig_init(&rig, 1, 30000);
    while (recording_written_bytes(&rig.recording) < 300000) {
        assert_true(events_write(&rig, g_rand_int_range(rig.random, 0, 15), 200, NULL));
        slow_copy_check(&rig);
    }
    rig_deinit(&rig);
}

static void events_larger_than_the_ring_do_no_harm(void **state G_GNUC_UNUSED)
{
    struct rig rig;
    rig_init(&rig, 1, 20000);
    for (unsigned round = 0; round < 100; round++) {
        assert_true(events_write(&rig, 3, round % 10 < 2 ? 60000 : 2000, NULL));
        g_autoptr(GBytes) image = image_take();
        blocks_walk(image);
        assert_int_equal(window_read(PATH).last, rig.added);
    }
    rig_deinit(&rig);
}

static void a_failure_of_any_write_is_told_and_loses_nothing_earlier(void **state G_GNUC_UNUSED)
{
    bool is_finished = false;
    for (int64_t writes = 0; !is_finished; writes++) {
        struct rig rig;
        rig_init(&rig, 1, 20000);
        rig.writes_left = writes;
        g_autoptr(GError) error = NULL;
        bool is_written = events_write(&rig, 100, 200, &error) &&
                          events_write(&rig, 150, 200, &error) &&
                          recording_finish(&rig.recording, rig.process, "done", &error);
        assert_true(is_written || strstr(error->message, "No space left"));
        struct window window = window_read(PATH);
        assert_true(window.last >= rig.stored && window.is_finished == is_written);
        g_autoptr(GBytes) image = image_take();
        is_finished = blocks_walk(image) == 0;
        rig_deinit(&rig);
    }
}

static void stuck_add(struct rig *rig, uint64_t still_ns)
{
    g_auto(byte_buffer) payload = {0};
    layout_encode(&perfglass_stuck_layout,
                  &(struct perfglass_stuck_fields){.StillNs.number = still_ns}, &payload);
    struct recorded_type *type =
        segment_known_type(&rig->recording.segment, PROVIDER_PERFGLASS, PERFGLASS_STUCK, 0);
    timeline_add(
        &rig->recording.timeline,
        &(struct timeline_entry){place_next(rig, PID), type, .payload = buffer_bytes(&payload)});
}

static void a_flood_after_a_protected_time_spares_its_lead_up(void **state G_GNUC_UNUSED)
{
    for (unsigned before = 50; before < 3000; before += 170) {
        struct rig rig;
        rig_init(&rig, before, 100000);
        assert_true(events_write(&rig, before, 200, NULL));
        recording_protect(&rig.recording, place_next(&rig, PID).time_ns);
        assert_true(events_write(&rig, 3000, 200, NULL));
        assert_true(recording_is_closed(&rig.recording));
        stuck_add(&rig, (rig.added - before) * STEP_NS);
        stuck_add(&rig, STEP_NS); // which began after the end
        assert_true(recording_finish(&rig.recording, rig.process, "done", NULL));
        struct window window = window_read(PATH);
        uint64_t count = window.last - window.first + 1;
        assert_true(window.first == 1 || (before - window.first) * 100 >= 55 * count);
        assert_true(window.first < before && (window.last - before) * 100 >= 20 * count);
        assert_in_range(window.duration_ns, (count - 1) * STEP_NS, count * STEP_NS);
        assert_int_equal(window.warning_count, 2);
        assert_int_equal(window.still_ns, (window.last - before) * STEP_NS);
        rig_deinit(&rig);
    }
}

static void a_flood_after_the_end_is_left_out_but_for_a_mark(void **state G_GNUC_UNUSED)
{
    struct rig rig;
    rig_init(&rig, 1, 100000);
    assert_true(events_write(&rig, 2000, 200, NULL));
    recording_end_window(&rig.recording, place_next(&rig, PID).time_ns);
    assert_true(events_write(&rig, 2000, 200, NULL));
    recording_mark(&rig.recording, place_next(&rig, PID), rig.process, "late");
    assert_true(recording_finish(&rig.recording, rig.process, "done", NULL));
    struct window window = window_read(PATH);
    assert_true(window.last == 2000 && window.mark_count == 1 && window.warning_count == 1);
    assert_int_equal(window.duration_ns, (window.last - window.first + 1) * STEP_NS);
    rig_deinit(&rig);
}

static void threads_that_waited_all_along_stay_in_the_window(void **state G_GNUC_UNUSED)
{
    struct rig rig;
    rig_init(&rig, 1, 100000);
    for (uint32_t tid = 1000; tid < 1400; tid++)
        timeline_add(&rig.recording.timeline,
                     &(struct timeline_entry){place_next(&rig, tid), .kind = ENTRY_BLOCK});
    for (unsigned round = 0; round < 30; round++) {
        assert_true(events_write(&rig, round % 10 == 9 ? 2000 : 100, 200, NULL));
        struct window window = window_read(PATH);
        assert_int_equal(window.thread_count, 403);
        assert_true(window.waiting_count <= 3 * 400 && window.warning_count == 1);
    }
    rig_deinit(&rig);
}

static void an_unfinished_file_shows_how_long_every_thread_has_waited(void **state G_GNUC_UNUSED)
{
    struct rig rig;
    rig_init(&rig, 1, 20000);
    for (uint32_t tid = 1000; tid < 1010; tid++)
        timeline_add(&rig.recording.timeline,
                     &(struct timeline_entry){place_next(&rig, tid), .kind = ENTRY_BLOCK});
    for (int64_t second = 1; second <= 2000; second++)
        assert_true(recording_write(&rig.recording, rig.start_ns + second * NS_PER_SECOND, NULL));
    struct window window = window_read(PATH);
    assert_int_equal(rig.recording.ring.header.dropped_ns + window.duration_ns,
                     2000 * NS_PER_SECOND);
    assert_true(window.dropped_bytes > 0 && window.thread_count == 10);
    g_autoptr(GBytes) image = image_take();
    assert_is_near(g_bytes_get_size(image), 20000);
    rig_deinit(&rig);
}

static void time_missed_over_a_thread_s_life_counts_for_its_share(void **state G_GNUC_UNUSED)
{
    static const uint64_t frame = LABEL_FOR_EXITED;
    struct rig rig;
    rig_init(&rig, 1, 100000);
    live_process_thread(rig.process, PID)->is_running = true;
    assert_true(events_write(&rig, 10000, 200, NULL));
    for (unsigned i = 0; i < 1000; i++)
        timeline_add(
            &rig.recording.timeline,
            &(struct timeline_entry){place_next(&rig, PID), rig.type, .stack = BYTES_OF(frame)});
    assert_true(recording_write(&rig.recording, INT64_MAX, NULL));
    struct window window = window_read(PATH);
    uint64_t share = (window.last - window.first) / 10;
    assert_in_range(window.exited_count, share - 2, share + 15);
    rig_deinit(&rig);
}

static void a_name_that_another_file_took_is_left_alone(void **state G_GNUC_UNUSED)
{
    struct rig rig;
    rig_init(&rig, 1, 20000);
    assert_true(events_write(&rig, 1000, 200, NULL));
    assert_int_equal(rename(PATH, COPY), 0);
    watched = NULL;
    assert_true(g_file_set_contents(PATH, "other", -1, NULL));
    assert_true(recording_finish(&rig.recording, rig.process, "done", NULL));
    g_autoptr(GBytes) image = image_take();
    assert_int_equal(g_bytes_get_size(image), strlen("other"));
    struct window window = window_read(COPY);
    assert_true(window.is_finished && window.last == rig.added && window.warning_count == 2);
    rig_deinit(&rig);
}

static int folder_enter(void **state)
{
    *state = g_dir_make_tmp("perfglass-test-XXXXXX", NULL);
    return *state ? chdir(*state) : -1;
}

// Fails if a temporary file is left.
static int folder_remove(void **state)
{
    g_autofree char *path = *state;
    return unlink(PATH) || unlink(COPY) || chdir("/") || rmdir(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kill_after_any_write_leaves_the_newest_events_in_order),
        cmocka_unit_test(a_slow_copy_leaves_out_what_was_overwritten),
        cmocka_unit_test(events_larger_than_the_ring_do_no_harm),
        cmocka_unit_test(a_failure_of_any_write_is_told_and_loses_nothing_earlier),
        cmocka_unit_test(a_flood_after_a_protected_time_spares_its_lead_up),
        cmocka_unit_test(a_flood_after_the_end_is_left_out_but_for_a_mark),
        cmocka_unit_test(threads_that_waited_all_along_stay_in_the_window),
        cmocka_unit_test(an_unfinished_file_shows_how_long_every_thread_has_waited),
        cmocka_unit_test(time_missed_over_a_thread_s_life_counts_for_its_share),
        cmocka_unit_test(a_name_that_another_file_took_is_left_alone),
    };
    return cmocka_run_group_tests(tests, folder_enter, folder_remove);
}
