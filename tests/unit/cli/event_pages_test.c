// Events that are read by row, and the patterns that choose a kind.
#include "asker.h"
#include "events_builder.h"
#include "query/events_index.h"

#include "unit.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    EVENTS = 3000 // which is more than a spool holds in memory
};

// Each thread's events come together, and many share a time or a value.
static struct event_file orders_build(GRand *random)
{
    struct event_file file = event_file_begin();
    uint32_t order =
        event_file_declare(&file, "Shop", 1, 0, "Order", "l:Number s:City d:Price [i:Items");
    uint32_t refund = event_file_declare(&file, "Shop", 2, 0, "Refund", "u:Number i:City");
    for (int i = 0; i < EVENTS; i++) {
        file.ms = i % 1000 == 0 ? 0 : file.ms + g_rand_int_range(random, 0, 3);
        file.thread = 1 + i / 1000;
        file.activity = g_rand_int_range(random, 0, 3);
        file.related_activity = i % 7 == 0;
        int number = g_rand_int_range(random, -20, 20);
        g_autofree char *city =
            g_strnfill(g_rand_int_range(random, 0, 200), number % 2 ? 'a' : 'B');
        if (i % 97 == 0)
            event_file_add(&file, order, "i", number);
        else if (i % 5 == 0)
            event_file_add(&file, refund, "ui", (uint64_t)abs(number), number);
        else
            event_file_add(&file, order, "lsd2i", (int64_t)number, city,
                           number ? number / 3.0 : NAN, 1, i);
    }
    return file;
}

static void test_paged_rows_are_the_streamed_ones(void **state G_GNUC_UNUSED)
{
    static const char *const orders[] = {
        "",          "reverse",           "sort=time_ms",    "sort=Number",
        "sort=City", "sort=City reverse", "sort=Price",      "sort=Items",
        "sort=name", "sort=tid reverse",  "sort=activity_id"};
    static const char *const choices[] = {"", "columns=*,related_activity_id",
                                          "where=Number>3 columns=City,thread",
                                          "thread=12 top=20000", "text=aaa top=7"};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_auto(event_file) file = orders_build(random);
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        g_auto(asker) a = asker_open(event_file_path(&file));
        assert_int_equal(json_array_size(json_object_get(ask(&a, "events %s", orders[i]), "rows")),
                         EVENTS);
        for (size_t k = 0; k < G_N_ELEMENTS(choices); k++)
            ask(&a, "events %s %s %s", orders[i], choices[k], random_range(&a, random, 1000));
    }
}

static void test_one_scan_serves_every_range_in_time_order(void **state G_GNUC_UNUSED)
{
    static const char *const questions[] = {"events from=100 to=200", "events",
                                            "events to=7 reverse",
                                            "events sort=time_ms columns=City from=900"};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_auto(event_file) file = orders_build(random);
    g_auto(asker) a = asker_open(event_file_path(&file));
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++) {
        g_autoptr(query) question = query_of(questions[i], a.memo, true);
        g_autoptr(result) found = NULL;
        assert_true(query_run(question, a.trace, &found, NULL));
        assert_true(found->row_count > 0);
        assert_int_equal(truncate(event_file_path(&file), 0), 0);
    }
}

static void test_latest_first_puts_late_events_in_their_place(void **state G_GNUC_UNUSED)
{
    static const int64_t times_ns[] = {5, 5, 1, 3, 3};
    static const size_t latest_first[] = {0, 1, 3, 4, 2};
    static struct event_type type;
    static struct event_activity activity;
    struct event_pages pages = {0};
    uint64_t places[G_N_ELEMENTS(times_ns)];
    for (size_t i = 0; i < G_N_ELEMENTS(times_ns); i++) {
        event_pages_add(
            &pages, &(struct event){.type = &type, .time_ns = times_ns[i], .activity = &activity},
            NULL);
        places[i] = pages.places.items[i];
    }
    assert_true(event_pages_settle(&pages, &(struct event_ranking){0}, NULL));
    struct event_slice slice = {&pages, .count = G_N_ELEMENTS(times_ns), .is_latest_first = true};
    for (size_t row = 0; row < slice.count; row++)
        assert_int_equal(event_slice_place(&slice, row), places[latest_first[row]]);
    event_pages_deinit(&pages);
}

static void test_a_full_disk_is_an_error(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_auto(event_file) file = orders_build(random);
    g_auto(asker) a = asker_open(event_file_path(&file));
    g_autoptr(query) question = query_of("events", NULL, true);
    g_autoptr(result) found = NULL;
    g_autoptr(GError) error = NULL;
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, limit.rlim_max});
    bool is_done = query_run(question, a.trace, &found, &error);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_false(is_done);
    assert_non_null(strstr(error->message, "TMPDIR"));
}

static void test_each_kind_has_a_pattern_of_its_own(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *provider, *name;
        uint32_t id;
    } kinds[] = {
        {"P", "A", 1},     {"P", "a", 2},        {"P", "A/B", 3},
        {"P/A", "B", 8},   {"P", "AB", 4},       {"P", "Same", 5},
        {"P", "Same", 6},  {"P", "Other", 6},    {"P", "", 7},
        {"P", "Named", 7}, {"!Q", "x,y;z|*", 1}, {"@Q", "[(.+%{^$\\E", 1},
        {"Q", "Ünï\n", 1}, {"Q", "ünï", 2},      {"Microsoft-Windows-DotNETRuntime", "", 91},
    };
    g_auto(event_file) file = event_file_begin();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        event_file_add(
            &file, event_file_declare(&file, kinds[i].provider, kinds[i].id, 0, kinds[i].name, ""),
            "");
    g_auto(asker) a = asker_open(event_file_path(&file));
    json_t *rows = json_object_get(ask(&a, "events stats"), "rows");
    assert_int_equal(json_array_size(rows), G_N_ELEMENTS(kinds));
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        json_t *row = json_array_get(rows, i);
        json_t *chosen = json_object_get(
            ask(&a, "events stats event=%s", json_string_value(json_object_get(row, "pattern"))),
            "rows");
        assert_int_equal(json_array_size(chosen), 1);
        assert_true(json_equal(json_array_get(chosen, 0), row));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_paged_rows_are_the_streamed_ones),
        cmocka_unit_test(test_one_scan_serves_every_range_in_time_order),
        cmocka_unit_test(test_latest_first_puts_late_events_in_their_place),
        cmocka_unit_test(test_a_full_disk_is_an_error),
        cmocka_unit_test(test_each_kind_has_a_pattern_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
