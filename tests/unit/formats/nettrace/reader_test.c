#include "reading.h"
#include "unit.h"

static void events_come_back_whatever_the_pieces(void **state G_GNUC_UNUSED)
{
    static const size_t piece_limits[] = {1, 5, 61, 1000, 1 << 20};
    for (uint32_t seed = 0; seed < 10 * FORMAT_COUNT; seed++) {
        struct stream_format format = formats[seed % FORMAT_COUNT];
        g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
        g_auto(stream) built = seeded_stream(format, seed, 12, lines);
        g_auto(reading) read;
        reading_init(&read, buffer_bytes(&built.out), piece_limits[seed / FORMAT_COUNT % 5]);
        assert_lines(&read, lines, lines->len);
        assert_true(read.progress.has_ended);
        assert_int_equal(read.progress.lost_events, 0);
        assert_int_equal(read.progress.damaged_blocks + read.progress.damaged_events, 0);
        assert_int_equal(read.header.version, format.version);
        assert_int_equal(read.header.pointer_size, format.pointer_size);
        assert_int_equal(read.header.cpu_count, STREAM_CPUS);
        assert_int_equal(read.header.start_ticks, STREAM_START_TICKS);
    }
}

enum step_kind {
    STOP,
    EVENT,
    POINT,
    REMOVAL
};

static const struct loss_case {
    uint32_t first_version;
    uint64_t lost;
    struct {
        enum step_kind kind;
        uint32_t thread, sequence;
    } steps[7];
    uint32_t last_version; // or 0
} loss_cases[] = {
    {4, 0, {{EVENT, 1, 1}, {EVENT, 2, 1}, {EVENT, 1, 2}, {POINT, 1, 2}, {POINT, 2, 1}}},
    {4, 2 + 6, {{EVENT, 1, 3}, {EVENT, 2, 1}, {EVENT, 1, 10}}},
    // A sequence point's loss is not counted again, and its number is only a lower bound.
    {4, 4 + 1, {{EVENT, 1, 1}, {POINT, 1, 5}, {POINT, 1, 5}, {EVENT, 1, 7}}},
    {4, 0, {{EVENT, 1, 1}, {EVENT, 1, 2}, {POINT, 1, 1}, {EVENT, 1, 3}}},
    {4, 9, {{POINT, 2, 9}}},
    // Wrapping around, with and without a gap there.
    {4, 0xfffffffd, {{EVENT, 1, 0x7fffffff}, {EVENT, 1, 0xffffffff}, {EVENT, 1, 0}, {EVENT, 1, 1}}},
    {4, 0xfffffffc + 4ULL, {{EVENT, 1, 0x7fffffff}, {EVENT, 1, 0xfffffffe}, {EVENT, 1, 3}}},
    // A new thread with a dead one's id, however far that one had counted.
    {4, 1, {{EVENT, 1, 1}, {EVENT, 1, 2}, {EVENT, 1, 1}, {EVENT, 1, 3}}},
    {4, 0x8ffffffe, {{EVENT, 1, 0x70000000}, {EVENT, 1, 0x90000000}, {EVENT, 1, 1}}, 5},
    // Version 6 would have declared that thread, so there it is a gap.
    {6, 0xfffffffe, {{EVENT, 1, 0x70000000}, {EVENT, 1, 0x90000000}, {EVENT, 1, 1}}},
    {6, 3 + 1, {{EVENT, 1, 1}, {REMOVAL, 1, 4}, {EVENT, 1, 2}}},
};

static void assert_loss(struct stream_format format, const struct loss_case *test)
{
    g_auto(stream) built = stream_begin(format, NULL);
    stream_add_type(&built, (struct stream_type){1, 1, "P", "E"});
    for (uint32_t thread = 1; thread <= 3; thread++)
        stream_add_thread(&built, thread, 1, thread, NULL);
    for (size_t i = 0; test->steps[i].kind != STOP; i++) {
        uint32_t thread = test->steps[i].thread, sequence = test->steps[i].sequence;
        if (test->steps[i].kind == EVENT) {
            stream_add_events(&built, &(struct stream_event){1, sequence, 0, 3, thread, 99}, 1);
        } else if (test->steps[i].kind == POINT) {
            stream_add_sequence_point(&built, 0, thread, sequence);
        } else {
            stream_remove_thread(&built, thread, sequence);
            stream_add_thread(&built, thread, 1, 50, NULL);
        }
    }
    g_auto(reading) read;
    reading_init(&read, buffer_bytes(&built.out), 100);
    assert_int_equal(read.progress.lost_events, test->lost);
}

static void lost_events_are_counted_exactly(void **state G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(loss_cases) * FORMAT_COUNT; i++) {
        struct stream_format format = formats[i % FORMAT_COUNT];
        const struct loss_case *test = &loss_cases[i / FORMAT_COUNT];
        if (format.version >= test->first_version && format.version <= (test->last_version ?: 6))
            assert_loss(format, test);
    }
}

static void field_lists_take_the_newest_encoding(void **state G_GNUC_UNUSED)
{
    const struct {
        uint32_t version;
        struct bytes fields, tagged_fields, expected;
    } cases[] = {
        // int32 n; object o { string s }
        {4, LITERAL("\2\0\0\0\11\0\0\0n\0\0\0\1\0\0\0\1\0\0\0\22\0\0\0s\0\0\0o\0\0\0"),
         .expected = LITERAL("\2\0\3\0\1n\11\12\0\1o\1\1\0\3\0\1s\22")},
        // byte[] x, with padding; int64 y
        {5,
         .tagged_fields =
             LITERAL("\2\0\0\0\22\0\0\0x\0\0\0\23\0\0\0\6\0\0\0..\14\0\0\0y\0\0\0\13\0\0\0"),
         .expected = LITERAL("\2\0\4\0\1x\23\6\3\0\1y\13")},
        {6, LITERAL("\1\0\3\0\1v\25"), .expected = LITERAL("\1\0\3\0\1v\25")},
        // A count that lies, and an array without its element type, cost only the fields.
        {3, LITERAL("\377\377\377\177\11\0\0\0n\0\0\0")},
        {4, LITERAL("\1\0\0\0\23\0\0\0n\0\0\0")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(stream) built = stream_begin((struct stream_format){cases[i].version, 8}, NULL);
        stream_add_type(&built, (struct stream_type){1, 300, "Shop", "Order", 3, 2, cases[i].fields,
                                                     cases[i].tagged_fields});
        g_auto(reading) read;
        reading_init(&read, buffer_bytes(&built.out), 100);
        assert_int_equal(read.metadata->len, 1);
        const struct nettrace_metadata *found = read.metadata->pdata[0];
        assert_string_equal(found->provider, "Shop");
        assert_string_equal(found->name, "Order");
        assert_int_equal(found->keywords, 0x8000000000000010);
        assert_int_equal(found->version, 3);
        assert_int_equal(found->level, 4);
        assert_int_equal(found->opcode, cases[i].version >= 5 ? 2 : 0);
        assert_true(bytes_equal(found->fields, cases[i].expected));
    }
}

static void header_ignore(void *state G_GNUC_UNUSED,
                          const struct nettrace_header *header G_GNUC_UNUSED)
{
}

static void metadata_want(void *state G_GNUC_UNUSED, struct nettrace_metadata *metadata)
{
    metadata->is_wanted = true;
}

static void thread_record_note(void *records, const struct nettrace_delivery *delivery)
{
    g_hash_table_add(records, delivery->thread);
}

static void threads_that_points_no_longer_list_are_forgotten(void **state G_GNUC_UNUSED)
{
    g_auto(stream) built = stream_begin((struct stream_format){5, 8, true}, NULL);
    stream_add_type(&built, (struct stream_type){1, 1, "P", "E"});
    stream_add_events(&built, &(struct stream_event){1, 1, 0, 1, 1, 99}, 1);
    uint32_t busy_sequence = 0;
    for (uint32_t tid = 3; tid < 20000; tid++) {
        stream_add_events(&built, &(struct stream_event){1, 1, 0, tid, tid, 99}, 1);
        if (tid % 100 != 0)
            continue;
        // Thread 1 is idle but listed, and thread 2 busy but never listed.
        stream_add_events(&built, &(struct stream_event){1, ++busy_sequence, 0, 2, 2, 99}, 1);
        stream_add_sequence_point(&built, 0, 1, 1);
    }
    stream_add_events(&built, &(struct stream_event){1, 2, 0, 1, 1, 99}, 1);

    g_autoptr(GHashTable) records = g_hash_table_new(NULL, NULL);
    struct nettrace_reader *reader = nettrace_reader_new(
        (struct nettrace_sink){header_ignore, metadata_want, NULL, thread_record_note, records});
    memcpy(nettrace_reader_room(reader, built.out.count), built.out.items, built.out.count);
    assert_true(nettrace_reader_take(reader, built.out.count, NULL));
    assert_int_equal(nettrace_reader_progress(reader)->lost_events, 0);
    assert_in_range(g_hash_table_size(records), 100, 1500);
    nettrace_reader_free(reader);
}

static void a_sequence_point_can_forget_metadata(void **state G_GNUC_UNUSED)
{
    for (uint32_t flags = 0; flags < 4; flags++) {
        g_auto(stream) built = stream_begin((struct stream_format){6, 8, true}, NULL);
        stream_add_type(&built, (struct stream_type){1, 1, "P", "E"});
        stream_add_sequence_point(&built, flags, 0, 0);
        stream_add_thread(&built, 1, 1, 1, NULL);
        stream_add_events(&built, &(struct stream_event){1, 1, 0, 1, 1, 99}, 1);
        g_auto(reading) read;
        reading_init(&read, buffer_bytes(&built.out), 100);
        assert_int_equal(read.lines->len, flags < 2);
        assert_int_equal(read.progress.damaged_events, flags >= 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_back_whatever_the_pieces),
        cmocka_unit_test(lost_events_are_counted_exactly),
        cmocka_unit_test(field_lists_take_the_newest_encoding),
        cmocka_unit_test(threads_that_points_no_longer_list_are_forgotten),
        cmocka_unit_test(a_sequence_point_can_forget_metadata),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
