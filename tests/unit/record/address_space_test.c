#include "record/target/address_space.h"
#include "unit.h"

enum {
    PAGES = 16,
    STEPS = 12,
    FILES = 3
};

struct page {
    struct code_file *file;
    uint64_t offset;
};

static void assert_shows(struct address_space *space, int64_t time_ns, const struct page *pages)
{
    for (uint64_t at = 0; at < PAGES; at++) {
        if (!pages[at].file)
            continue; // no code can have run there
        const struct live_mapping *found = address_space_find(space, at, time_ns);
        assert_non_null(found);
        assert_ptr_equal(found->file, pages[at].file);
        assert_int_equal(found->offset + (at - found->start), pages[at].offset);
    }
}

static void map_at_random(struct address_space *space, GRand *random, struct code_file *files,
                          int64_t time_ns, struct page *pages)
{
    uint64_t start = g_rand_int_range(random, 0, PAGES),
             end = start + g_rand_int_range(random, 1, 7);
    struct live_mapping mapping = {start,
                                   MIN(end, PAGES),
                                   start + g_rand_int(random) % 2,
                                   &files[g_rand_int(random) % FILES],
                                   time_ns,
                                   INT64_MAX};
    bool replaces = false;
    for (uint64_t at = start; at < mapping.end; at++) {
        struct page page = {mapping.file, mapping.offset + (at - start)};
        replaces |=
            pages[at].file && (pages[at].file != page.file || pages[at].offset != page.offset);
        pages[at] = page;
    }
    mapping.file->users++;
    assert_int_equal(address_space_map(space, mapping), replaces);
}

static void every_moment_agrees_with_a_table_of_pages(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 1000; round++) {
        struct code_file files[FILES] = {0};
        struct page history[STEPS + 1][PAGES] = {0};
        struct address_space space = {0}, child = {0};
        for (int64_t time = 1; time <= STEPS; time++) {
            memcpy(history[time], history[time - 1], sizeof *history);
            map_at_random(&space, random, files, time, history[time]);
            if (time == STEPS / 2)
                address_space_copy(&child, &space);
        }
        for (uint64_t at = 0; at < PAGES; at++)
            assert_int_equal(!address_space_find(&space, at, STEPS), !history[STEPS][at].file);
        for (int64_t time = 1; time <= STEPS; time++) {
            if (round % 2)
                address_space_forget_before(&space, time);
            assert_shows(&space, time, history[time]);
        }
        assert_shows(&child, STEPS, history[STEPS / 2]);
        address_space_deinit(&space);
        address_space_deinit(&child);
        for (size_t i = 0; i < FILES; i++)
            assert_int_equal(files[i].users, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_moment_agrees_with_a_table_of_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
