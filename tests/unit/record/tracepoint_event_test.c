#include "import/nettrace_layout.h"
#include "record/probes/disk_requests.h"
#include "record/probes/tracepoint_event.h"
#include "unit.h"

static const char text[] = "name: sample\nID: 77\nformat:\n"
                           "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
                           "\tfield:short error;\toffset:2;\tsize:2;\tsigned:1;\n"
                           "\tfield:char comm[4];\toffset:4;\tsize:4;\tsigned:0;\n"
                           "\tfield:const char * pointer;\toffset:8;\tsize:8;\tsigned:0;\n"
                           "\tfield:__u16 ports[2];\toffset:16;\tsize:4;\tsigned:0;\n"
                           "\tfield:__data_loc char[] path;\toffset:20;\tsize:4;\tsigned:0;\n"
                           "\tfield:__rel_loc u32[] ids;\toffset:24;\tsize:4;\tsigned:0;\n"
                           "\tfield:struct odd thing;\toffset:28;\tsize:3;\tsigned:0;\n\n"
                           "print fmt: \"field:%d;\", REC->error\n";

static const struct __attribute__((packed)) {
    uint16_t type;
    int16_t error;
    char comm[4];
    uint64_t pointer;
    uint16_t ports[2], path_at[2], ids_at[2];
    uint8_t thing[3];
    char path[3];
    uint32_t ids[2];
} raw = {77, -2, "full", 1UL << 63, {80, 443}, {31, 3}, {6, 8}, {1, 2, 3}, "/a", {5, 6}};

// Decodes it as a reader of the file would.
static bool round_trip(struct bytes data, struct arena *arena, struct field_value values[7])
{
    g_auto(tracepoint_format) format = {0};
    tracepoint_format_parse(&format, text);
    assert_int_equal(format.id, 77);
    g_auto(byte_buffer) fields = {0}, payload = {0};
    tracepoint_fields_declare(&format, &fields);
    tracepoint_encode(&format, data, &payload);
    const struct event_layout *layout = nettrace_layout_of(buffer_bytes(&fields), arena);
    assert_int_equal(layout->field_count, 7);
    assert_string_equal(layout->fields[2].name, "pointer");
    struct payload kept = {arena_copy(arena, buffer_bytes(&payload)), 0, 8};
    struct cursor in = cursor_over(kept.bytes);
    layout_read(layout, &kept, &in, values);
    return !in.failed && in.left == 0;
}

static void every_kind_of_field_comes_through(void **state G_GNUC_UNUSED)
{
    struct arena arena = {0};
    struct field_value values[7];
    assert_true(round_trip(BYTES_OF(raw), &arena, values));
    assert_int_equal((int64_t)values[0].number, -2);
    assert_true(bytes_equal(values[1].text, (struct bytes){(const uint8_t *)u"full", 8}));
    assert_int_equal(values[2].number, raw.pointer);
    assert_int_equal(values[3].number, 2);
    assert_true(bytes_equal(values[3].text, BYTES_OF(raw.ports)));
    assert_true(bytes_equal(values[4].text, (struct bytes){(const uint8_t *)u"/a", 4}));
    assert_int_equal(values[5].number, 2);
    assert_true(bytes_equal(values[5].text, BYTES_OF(raw.ids)));
    assert_true(bytes_equal(values[6].text, BYTES_OF(raw.thing)));
    arena_deinit(&arena);
}

static void any_data_gives_a_payload_that_fits(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    struct arena arena = {0};
    for (int round = 0; round < 500; round++) {
        size_t size = (size_t)g_rand_int_range(random, 1, 80);
        g_autofree uint8_t *data = g_malloc(size);
        for (size_t i = 0; i < size; i++)
            data[i] = g_rand_boolean(random) ? 0 : (uint8_t)g_rand_int(random) >> round % 4;
        struct field_value values[7];
        assert_true(round_trip((struct bytes){data, size}, &arena, values));
    }
    arena_deinit(&arena);
}

static void a_disk_operation_is_the_letter_after_a_flush(void **state G_GNUC_UNUSED)
{
    assert_string_equal(disk_operation(bytes_of_text("RA"), 8), "Read");
    assert_string_equal(disk_operation(bytes_of_text("FWFS"), 8), "Write");
    assert_string_equal(disk_operation(bytes_of_text("FWS"), 0), "Flush");
    assert_string_equal(disk_operation(bytes_of_text("DS"), 2048), "Discard");
    assert_string_equal(disk_operation(bytes_of_text(""), 0), "Other");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_field_comes_through),
        cmocka_unit_test(any_data_gives_a_payload_that_fits),
        cmocka_unit_test(a_disk_operation_is_the_letter_after_a_flush),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
