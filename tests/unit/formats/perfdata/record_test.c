// Records are laid out from perf_event_open(2), as 64-bit words.
#include "formats/perfdata/record.h"
#include "unit.h"

#include <glib.h>

#define PAIR(first, second) ((uint64_t)(second) << 32 | (first))
#define TRAILER PAIR(1, 2), 999
#define AB 0x6261 // "ab" and its padding

// Also refuses each cut, except within the word of padding or time that may end a body.
static struct perf_record parsed(struct bytes bytes)
{
    struct perf_record record;
    for (size_t size = 0; size < bytes.size - (bytes.data[0] == PERF_RECORD_SAMPLE ? 0 : 8);
         size++) {
        g_autofree uint8_t *cut = g_memdup2(bytes.data, MAX(size, 1));
        assert_false(perf_record_read((struct bytes){cut, size}, PERF_RECORD_SAMPLE_TYPE, &record));
    }
    assert_true(perf_record_read(bytes, PERF_RECORD_SAMPLE_TYPE, &record));
    return record;
}

static void a_sample_gives_registers_and_what_was_copied(void **state G_GNUC_UNUSED)
{
    const uint64_t words[] = {PAIR(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER),
                              PAIR(7, 8),
                              999,
                              2,
                              PERF_CONTEXT_USER,
                              0x1234,
                              PERF_SAMPLE_REGS_ABI_64,
                              0xb,
                              0xb9,
                              0x59,
                              0x19,
                              24,
                              71,
                              72,
                              73,
                              16};
    struct perf_record record = parsed(BYTES_OF(words));
    assert_true(record.pid == 7 && record.tid == 8 && record.time_ns == 999);
    assert_int_equal(record.misc, PERF_RECORD_MISC_USER);
    assert_true(record.sample.has_registers);
    assert_true(record.sample.bx == 0xb && record.sample.bp == 0xb9);
    assert_true(record.sample.sp == 0x59 && record.sample.ip == 0x19);
    assert_true(bytes_equal(record.chain, (struct bytes){(const uint8_t *)&words[4], 16}));
    assert_true(bytes_equal(record.stack, (struct bytes){(const uint8_t *)&words[12], 16}));
}

static void a_sample_may_have_no_user_state_or_a_32_bit_one(void **state G_GNUC_UNUSED)
{
    const uint64_t none[] = {PERF_RECORD_SAMPLE, 0, 0, 0, PERF_SAMPLE_REGS_ABI_NONE, 0};
    assert_false(parsed(BYTES_OF(none)).sample.has_registers);
    const uint64_t narrow[] = {PERF_RECORD_SAMPLE, 0, 0, 0, PERF_SAMPLE_REGS_ABI_32, 1, 2, 3, 4, 0};
    assert_false(parsed(BYTES_OF(narrow)).sample.has_registers);
    const uint64_t too_deep[] = {PERF_RECORD_SAMPLE, 0, 0, 1ULL << 61, 0, 0};
    assert_false(
        perf_record_read(BYTES_OF(too_deep), PERF_RECORD_SAMPLE_TYPE, &(struct perf_record){0}));
}

static void other_records_tell_of_their_own_task(void **state G_GNUC_UNUSED)
{
    const uint64_t mapping[] = {
        PERF_RECORD_MMAP2, PAIR(7, 8), 0x4000, 0x2000, 0x1000, PAIR(8, 1), 55, 0,
        PAIR(5, 2),        AB,         TRAILER};
    struct perf_record record = parsed(BYTES_OF(mapping));
    assert_true(record.pid == 7 && record.tid == 8 && record.time_ns == 999);
    assert_true(record.mapping.start == 0x4000 && record.mapping.size == 0x2000);
    assert_true(record.mapping.offset == 0x1000 && record.mapping.inode == 55);
    assert_true(bytes_equal(record.text, LITERAL("ab\0")));

    const uint64_t name[] = {PERF_RECORD_COMM, PAIR(7, 8), AB, TRAILER};
    record = parsed(BYTES_OF(name));
    assert_true(record.tid == 8 && bytes_equal(record.text, LITERAL("ab\0")));
    const uint64_t endless_name[] = {PERF_RECORD_COMM, PAIR(7, 8), UINT64_MAX, TRAILER};
    assert_false(perf_record_read(BYTES_OF(endless_name), PERF_RECORD_SAMPLE_TYPE, &record));

    const uint64_t child[] = {PERF_RECORD_FORK, PAIR(7, 3), PAIR(8, 4), 998, TRAILER};
    record = parsed(BYTES_OF(child));
    assert_true(record.pid == 7 && record.tid == 8);
    assert_true(record.parent.pid == 3 && record.parent.tid == 4);

    const uint64_t lost[] = {PERF_RECORD_LOST, 66, 12345, TRAILER};
    assert_int_equal(parsed(BYTES_OF(lost)).lost_count, 12345);
}

static void an_event_may_add_an_address_an_id_and_raw_data(void **state G_GNUC_UNUSED)
{
    uint64_t type = PERF_RECORD_SAMPLE_TYPE | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_RAW;
    const uint64_t sample[] = {PERF_RECORD_SAMPLE, PAIR(7, 8), 999, 0xadd, 0x1d, 0,
                               PAIR(4, AB),        0,          0};
    struct perf_record record;
    assert_true(perf_record_read(BYTES_OF(sample), type, &record));
    assert_true(record.sample.address == 0xadd && record.event_id == 0x1d);
    assert_string_equal((const char *)record.text.data, "ab");
    const uint64_t name[] = {PERF_RECORD_COMM, PAIR(7, 8), AB, TRAILER, 0x1d};
    assert_true(perf_record_read(BYTES_OF(name), type, &record));
    assert_true(record.tid == 8 && record.time_ns == 999 && record.event_id == 0x1d);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_may_add_an_address_an_id_and_raw_data),
        cmocka_unit_test(a_sample_gives_registers_and_what_was_copied),
        cmocka_unit_test(a_sample_may_have_no_user_state_or_a_32_bit_one),
        cmocka_unit_test(other_records_tell_of_their_own_task),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
