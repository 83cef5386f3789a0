#include "reading.h"
#include "unit.h"

static void a_cut_gives_exactly_the_whole_blocks(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < FORMAT_COUNT; seed++) {
        g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
        g_auto(stream) built = seeded_stream(formats[seed], seed, 3, lines);
        size_t whole = 0;
        for (size_t size = 0; size < built.out.count; size++) {
            whole += whole < built.blocks.count && built.blocks.items[whole].end == size;
            g_auto(reading) read;
            reading_init(&read, (struct bytes){built.out.items, size}, 4096);
            assert_false(read.progress.has_ended);
            assert_int_equal(read.progress.damaged_blocks + read.progress.lost_events, 0);
            if (whole == 0)
                assert_non_null(read.error);
            else
                assert_lines(&read, lines, built.blocks.items[whole - 1].events_after);
        }
    }
}

enum harm {
    ZERO_ALL,
    ZERO_BODY,
    FILL_ALL,
    SCRAMBLE_START,
    SIZE_TOO_LARGE,
    HARM_COUNT
};

static void harm_apply(struct stream *built, enum harm harm, size_t first, size_t last)
{
    const struct stream_block *from = &built->blocks.items[first], *to = &built->blocks.items[last];
    uint8_t *bytes = built->out.items;
    if (harm == ZERO_ALL || harm == FILL_ALL)
        memset(bytes + from->start, harm == ZERO_ALL ? 0 : 0xff, to->end - from->start);
    else if (harm == ZERO_BODY)
        memset(bytes + from->body, 0, from->end - from->body - (built->format.version < 6));
    else if (harm == SCRAMBLE_START)
        memcpy(bytes + from->start, (uint8_t[]){0x40, 1, 0, 0x99}, 4);
    else
        bytes[built->format.version >= 6 ? from->start + 1 : from->body - 4] += 2;
}

// The event was built so, though it may have lost its stack or its activity.
static void assert_not_wrong(const char *found, const GPtrArray *lines)
{
    g_auto(GStrv) parts = g_strsplit(found, "|", 3);
    size_t time_length = strcspn(found, " ") + 1, matches = 0;
    for (size_t i = 0; i < lines->len; i++) {
        if (strncmp(lines->pdata[i], found, time_length) != 0)
            continue;
        g_auto(GStrv) truth = g_strsplit(lines->pdata[i], "|", 3);
        for (size_t part = 1; part < 3; part++) {
            if (*parts[part])
                assert_string_equal(parts[part], truth[part]);
        }
        matches++;
    }
    assert_int_equal(matches, 1);
}

static void assert_harm_is_contained(uint32_t seed, enum harm harm, size_t first, size_t last)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_auto(stream) built = seeded_stream(formats[seed % FORMAT_COUNT], seed, 7, lines);
    if (last + 3 >= built.blocks.count)
        return;
    size_t events = 0, declarations = 0;
    for (size_t i = first; i <= last; i++) {
        const struct stream_block *block = &built.blocks.items[i];
        if (block->kind == BLOCK_FUTURE && harm == ZERO_BODY)
            return; // nothing can tell
        events += block->events_after - block->events_before;
        declarations +=
            block->kind == BLOCK_METADATA || block->kind == BLOCK_THREADS ||
            (block->kind == BLOCK_EVENTS && block->events_after == block->events_before);
    }
    harm_apply(&built, harm, first, last);
    g_auto(reading) read;
    reading_init(&read, buffer_bytes(&built.out), seed % 3 ? 1 << 20 : 300);
    assert_true(read.progress.has_ended);
    assert_true(read.progress.damaged_blocks > 0);
    for (size_t i = 0; i < read.lines->len; i++)
        assert_not_wrong(read.lines->pdata[i], lines);
    if (declarations > 0) {
        assert_true(read.lines->len + read.progress.damaged_events >= lines->len - events);
        return;
    }
    // Later declarations have been read, so later events keep their types and threads.
    assert_in_range(read.lines->len, lines->len - events, lines->len);
    for (size_t back = 1; back <= lines->len - built.blocks.items[last].events_after; back++) {
        const char *truth = lines->pdata[lines->len - back];
        assert_memory_equal(read.lines->pdata[read.lines->len - back], truth, strcspn(truth, "|"));
    }
}

static void damage_costs_no_later_block_and_gives_no_wrong_stack(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < FORMAT_COUNT; seed++) {
        for (size_t block = 1; block < 20; block++) {
            for (enum harm harm = 0; harm < HARM_COUNT; harm++)
                assert_harm_is_contained(seed, harm, block, block);
            assert_harm_is_contained(seed, ZERO_ALL, block, block + 2);
            assert_harm_is_contained(seed, ZERO_ALL, block, block + 5);
        }
    }
}

// The next block of stacks then seems to go on from the last one before the damage.
static void a_hidden_sequence_point_revives_no_stack(void **state G_GNUC_UNUSED)
{
    static const uint64_t frames[] = {0x1000, 0x2000, 0x3000};
    for (uint32_t version = 4; version <= 6; version++) {
        g_auto(stream) built = stream_begin((struct stream_format){version, 8, true}, NULL);
        stream_add_type(&built, (struct stream_type){1, 1, "P", "E"});
        struct stream_event events[3];
        for (uint32_t i = 0; i < 3; i++)
            events[i] = (struct stream_event){1, 1, .ticks = 9, .frames = &frames[i], .depth = 1};
        stream_add_events(&built, events, 1);
        size_t first = built.blocks.count;
        stream_add_sequence_point(&built, 0, 0, 0);
        stream_add_events(&built, events + 1, 1);
        harm_apply(&built, ZERO_ALL, first, built.blocks.count - 1);
        stream_add_events(&built, events + 1, 2);
        g_auto(reading) read;
        reading_init(&read, buffer_bytes(&built.out), 4096);
        assert_int_equal(read.lines->len, 3);
        assert_true(g_str_has_suffix(read.lines->pdata[1], "||"));
        assert_false(g_str_has_suffix(read.lines->pdata[2], "||"));
        assert_int_equal(read.progress.damaged_events, 1);
    }
}

static void zeros_inside_a_block_are_not_events(void **state G_GNUC_UNUSED)
{
    enum {
        COUNT = 100,
        SPOILT = 60,
        EVENT_BYTES = 6
    };
    struct stream_event events[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        events[i] =
            (struct stream_event){1, i + 1, .ticks = i + 1, .payload = bytes_of_text("data")};
    g_auto(stream) built = stream_begin((struct stream_format){4, 8, true}, NULL);
    stream_add_type(&built, (struct stream_type){1, 1, "P", "E"});
    stream_add_events(&built, events, COUNT);
    memset(built.out.items + built.out.count - 1 - SPOILT * EVENT_BYTES, 0, SPOILT * EVENT_BYTES);
    g_auto(reading) read;
    reading_init(&read, buffer_bytes(&built.out), 4096);
    assert_int_equal(read.lines->len, COUNT - SPOILT);
    assert_int_equal(read.progress.damaged_blocks, 1);
}

static void a_long_run_of_unknown_blocks_takes_linear_time(void **state G_GNUC_UNUSED)
{
    g_auto(stream) built = stream_begin((struct stream_format){6, 8, true}, NULL);
    for (size_t i = 0; i < 300000; i++)
        stream_add_block(&built, BLOCK_FUTURE, (struct bytes){0});
    stream_end(&built);
    g_auto(reading) read;
    reading_init(&read, buffer_bytes(&built.out), 1 << 20);
    assert_true(read.progress.has_ended);
    assert_int_equal(read.progress.damaged_blocks, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_gives_exactly_the_whole_blocks),
        cmocka_unit_test(damage_costs_no_later_block_and_gives_no_wrong_stack),
        cmocka_unit_test(a_hidden_sequence_point_revives_no_stack),
        cmocka_unit_test(zeros_inside_a_block_are_not_events),
        cmocka_unit_test(a_long_run_of_unknown_blocks_takes_linear_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
