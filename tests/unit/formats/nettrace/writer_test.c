#include "formats/nettrace/writer.h"
#include "reading.h"
#include "unit.h"

static const struct nettrace_header HEADER = {
    .start_ticks = 1000, .ticks_per_second = 1000000000, .pointer_size = 8, .cpu_count = 3};

static void flush_into(struct nettrace_writer *writer, byte_buffer *out)
{
    buffer_put(out, nettrace_writer_flush(writer));
}

// Gives the count of events that it declared lost.
static uint64_t segment_write(struct nettrace_writer *writer, GRand *random, uint32_t number,
                              size_t stack_limit, byte_buffer *out, GPtrArray *lines)
{
    static uint32_t noise[8192];
    for (size_t i = 0; i < G_N_ELEMENTS(noise); i++)
        noise[i] = g_rand_int(random);
    uint32_t types[3], threads[3];
    for (uint32_t i = 0; i < 3; i++) {
        struct nettrace_metadata metadata = {"P", "E", number * 10 + i};
        types[i] = nettrace_writer_add_metadata(writer, &metadata);
        threads[i] = nettrace_writer_add_thread(writer, number, 100 + i, i ? "worker" : NULL);
    }
    uint64_t lost = 0;
    for (int64_t i = 0; i < 400; i++) {
        uint32_t bits = g_rand_int(random), type = bits % 3, thread = bits / 3 % 3;
        struct nettrace_event event = {
            .ticks = 2000 + number * 10000 + i * 10 - (bits % 7 == 0 ? 500 : 0),
            .cpu = bits >> 8 & 1,
            .activity = {{bits >> 9 & 3}, {[15] = bits >> 11 & 1}},
            .stack = {(const uint8_t *)noise, g_rand_int(random) % stack_limit * 8},
            .payload = {(const uint8_t *)(noise + i), bits >> 12 & 15},
        };
        nettrace_writer_add_event(writer, types[type], threads[thread], &event);
        g_ptr_array_add(lines, event_line(number * 10 + type, number, 100 + thread, &event));
        if (bits % 31 == 0 || (i == 399 && number % 2)) {
            nettrace_writer_add_lost(writer, bits >> 24);
            lost += bits >> 24;
        }
        if (bits % 97 == 0)
            flush_into(writer, out);
    }
    flush_into(writer, out);
    return lost;
}

static void assert_reads_as(byte_buffer *file, const GPtrArray *lines, uint64_t lost)
{
    buffer_put(file, NETTRACE_END_BLOCK);
    g_auto(reading) read;
    reading_init(&read, buffer_bytes(file), 100000);
    assert_lines(&read, lines, lines->len);
    assert_true(read.progress.has_ended);
    assert_int_equal(read.progress.lost_events, lost);
    assert_int_equal(read.progress.damaged_blocks + read.progress.damaged_events, 0);
    assert_int_equal(read.header.cpu_count, HEADER.cpu_count);
}

static void segments_read_together_and_alone(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) all_lines = g_ptr_array_new_with_free_func(g_free);
    g_auto(byte_buffer) whole = {0};
    struct nettrace_writer *writer = nettrace_writer_new(&HEADER);
    flush_into(writer, &whole);
    size_t header_size = whole.count;
    uint64_t all_lost = 0;
    for (uint32_t number = 0; number < 6; number++) {
        GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
        g_auto(byte_buffer) alone = {0};
        buffer_put(&alone, (struct bytes){whole.items, header_size});
        if (number > 0)
            nettrace_writer_begin_segment(writer);
        // One segment has more stacks than the writer remembers.
        uint64_t lost =
            segment_write(writer, random, number, number == 2 ? 4096 : 9, &alone, lines);
        buffer_put(&whole, (struct bytes){alone.items + header_size, alone.count - header_size});
        assert_reads_as(&alone, lines, lost);
        g_ptr_array_extend_and_steal(all_lines, lines);
        all_lost += lost;
    }
    nettrace_writer_free(writer);
    assert_reads_as(&whole, all_lines, all_lost);
}

static void a_loss_of_any_size_survives_a_new_segment(void **state G_GNUC_UNUSED)
{
    static const uint64_t losses[] = {1, INT32_MAX, 1ULL << 31, 1ULL << 32, 10000000019};
    g_autoptr(GPtrArray) no_lines = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(losses); i++) {
        g_auto(byte_buffer) file = {0};
        struct nettrace_writer *writer = nettrace_writer_new(&HEADER);
        nettrace_writer_add_lost(writer, losses[i]);
        nettrace_writer_begin_segment(writer);
        nettrace_writer_add_lost(writer, 2);
        flush_into(writer, &file);
        nettrace_writer_free(writer);
        assert_reads_as(&file, no_lines, losses[i] + 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(segments_read_together_and_alone),
        cmocka_unit_test(a_loss_of_any_size_survives_a_new_segment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
