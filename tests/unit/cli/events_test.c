// The `events` view and the stack source of events.
#include "events_builder.h"

#include "unit.h"

#include <math.h>

#define RUNTIME "Microsoft-Windows-DotNETRuntime"

// The file has the orders of thread 12 after the later ones of thread 11, as a runtime writes them.
static struct event_file shop_build(void)
{
    struct event_file file = event_file_begin();
    uint32_t order = event_file_declare(&file, "Shop", 1, 0, "OrderStart",
                                        "i:Number s:City d:Price [i:Items {b:Paid s:Card}:Payment");
    uint32_t refund = event_file_declare(&file, "Shop", 2, 0, "Refund", "l:Number s:name");
    uint32_t wait = event_file_declare(&file, RUNTIME, 91, 1, "", "");
    file.ms = 10;
    event_file_add(&file, order, "isd2iibs", 1, "Oslo", 9.5, 2, 7, 8, 1, "visa");
    file.ms = 2500;
    event_file_add(&file, order, "isd2bs", 4, "oslo", 0.25, 0, 0, "");
    file.thread = 2, file.ms = 1200;
    event_file_add(&file, order, "isd2ibs", -2, "Köln", 100.0, 1, 8, 1, "amex");
    file.ms = 1300;
    event_file_add(&file, refund, "ls", (int64_t)-2, "late");
    file.thread = 3, file.ms = 1999.9999;
    event_file_add(&file, wait, "12d", 1, 0, 1500.0);
    return file;
}

static void test_rows_are_decoded_in_time_order(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = shop_build();
    const char *expected = "10,100,11,'Order/Start';1200,100,12,'Order/Start';1300,100,12,'Refund';"
                           "1999.9999,200,21,'Contention/Stop';2500,100,11,'Order/Start'";
    assert_rows(&file, "events FILE", "time_ms,pid,tid,name", expected);
    assert_rows(&file, "events FILE --top 9", "time_ms,pid,tid,name", expected);
    assert_rows(&file, "events FILE --top 1", "fields",
                "{'Number':1,'City':'Oslo','Price':9.5,'Items':[7,8],'Payment':{'Paid':true,'Card':"
                "'visa'}}");
    assert_rows(&file, "events FILE -e Contention", "fields",
                "{'ContentionFlags':'Native','ClrInstanceID':0,'DurationNs':1500}");
    assert_answer(&file, "events FILE --top 1", "summary.events", "5");
    assert_answer(&file, "events FILE", "quality.undecoded_events", "0");
    assert_says(&file, "events FILE --top 2", 0, "3 more rows");
}

static void test_selection(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"-e OrderStart", "10;1200;2500"},
        {"-e order/start,refund --thread worker", "1200;1300"},
        {"-e Shop -e '!Order'", "1300"},
        {"-e '*tion/St*'", "1999.9999"},
        {"-e 'EventID(2)'", "1300"},
        {"-e '@fund$'", "1300"},
        {"-e GC/Start", ""},
        {"--process 200", "1999.9999"},
        {"--from 1200 --to 1300", "1200;1300"},
        {"--where Number=-2", "1200;1300"},
        {"--where 'number >= 1' --where 'Price<1'", "2500"},
        {"--where Number!=1", "1200;1300;2500"},
        {"--where City=OSLO", "10;2500"},
        {"--where 'City~ö'", "1200"},
        {"--where Items=8", "10;1200"},
        {"--where Items!=7", "1200;2500"},
        {"--where Payment.Paid=false", "2500"},
        {"--where Card=", "2500"},
        {"--where ContentionFlags=native", "1999.9999"},
        {"--where ContentionFlags=0x1", "1999.9999"},
        {"--where second=1", "1200;1300;1999.9999"},
        {"--where fields.name=late", "1300"},
        {"--text Card=amex", "1200"},
        {"--text oslo --text visa", "10"},
    };
    g_auto(event_file) file = shop_build();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *list = g_strconcat("events FILE ", cases[i][0], NULL);
        assert_rows(&file, list, "time_ms", cases[i][1]);
        g_auto(GStrv) times = g_strsplit(cases[i][1], ";", 0);
        g_autofree char *count = g_strdup_printf("%u", g_strv_length(times));
        g_autofree char *stats = g_strconcat(list, " --stats", NULL);
        g_autofree char *stacks = g_strconcat("stacks FILE --source events ", cases[i][0], NULL);
        assert_answer(&file, stats, "summary.events", *times ? count : "null");
        assert_answer(&file, stacks, "summary.total", *times ? count : "null");
    }
}

static void test_columns_sorting_and_counting(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = shop_build();
    assert_rows(&file, "events FILE -e Shop --columns number,Card --sort Price",
                "Number,Payment.Card", "-2,'amex';1,'visa';4,'';-2,null");
    assert_rows(&file, "events FILE --sort Price --reverse --top 2", "time_ms", "2500;10");
    assert_rows(&file, "events FILE --reverse --top 1", "time_ms", "2500");
    assert_rows(&file, "events FILE -e Refund --columns '*'", "name,fields.name",
                "'Refund','late'");
    assert_rows(&file, "events FILE --count-by second", "second,count,first_ms",
                "1,3,1200;0,1,10;2,1,2500");
    assert_rows(&file, "events FILE --count-by pid,tid --sort tid --reverse", "pid,tid,percent",
                "200,21,20;100,12,40;100,11,40");
    assert_rows(&file, "events FILE --count-by Number --top 2", "Number,count", "-2,2;1,1");
    assert_rows(&file, "events FILE --count-by thread", "thread,count",
                "'main',2;'worker',2;null,1");
    assert_rows(&file, "events FILE --count-by time_ms --bucket 1250 --sort time_ms",
                "time_ms,count", "0,2;1250,2;2500,1");
    assert_rows(&file, "events FILE -e Order --count-by tid --sum Price", "tid,count,sum",
                "12,1,100;11,2,9.75");
    assert_rows(&file, "stacks FILE -e Shop --top 2", "name,exclusive",
                "'Event Shop/Order/Start',3;'Event Shop/Refund',1");
}

static void test_mistakes_are_explained(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = shop_build();
    assert_says(&file, "events FILE -e Refnd", 1, "are Refund");
    assert_says(&file, "events FILE -e '!Refnd'", 0, "none is left out");
    assert_says(&file, "events FILE --where Prise=1 --format csv", 1, "are Price");
    assert_says(&file, "events FILE --count-by Cty", 1, "are City");
    assert_says(&file, "events FILE --where Price=cheap", 1, "is a number");
    assert_says(&file, "events FILE --where Payment=1", 1, "is a struct");
    assert_says(&file, "events FILE --where ContentionFlags=nativ", 1, "are Native");
    assert_says(&file, "events FILE --count-by tid --sum City", 1, "not a number");
    assert_says(&file, "events FILE --where Price", 2, "Depth>=2");
    assert_says(&file, "events FILE --where 'Price=>1'", 2, "no such comparison");
    assert_says(&file, "events FILE --stats --count-by tid", 2, "give one");
    assert_says(&file, "events FILE --bucket 10", 2, "--count-by time_ms");
    assert_says(&file, "events FILE --count-by time_ms --bucket 0", 2, "--bucket");
    assert_says(&file, "stacks FILE --source cpu -e Shop", 2, "--source events");
    assert_says(&file, "events FILE -e GC/Start", 0, "no GC/Start events");
    assert_says(&file, "events FILE --where name=late", 0, "fields.name");
}

static void test_misfits_are_raw_and_counted(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = event_file_begin();
    uint32_t pair = event_file_declare(&file, "Shop", 1, 0, "Pair", "i:A [i:B");
    event_file_add(&file, pair, "i2", 1, 0);
    event_file_add(&file, pair, "i2i", 2, 60000, 3);
    event_file_add(&file, pair, "i21", 3, 0, 0xfe);
    event_file_add(&file, event_file_declare(&file, RUNTIME, 91, 1, "", ""), "1", 1);
    event_file_add(&file, event_file_declare(&file, "Shop", 9, 0, "", ""), "2", 0xbeef);
    assert_rows(&file, "events FILE", "fields",
                "{'A':1,'B':[]};{'_raw':'0200000060ea03000000'};{'A':3,'B':[],'_rest':'fe'};{'_raw'"
                ":'01'};{'_raw':'efbe'}");
    assert_answer(&file, "events FILE", "quality.undecoded_events", "3");
    assert_answer(&file, "events FILE --top 1", "quality.undecoded_events", "3");
    assert_answer(&file, "events FILE", "quality.partly_decoded_events", "1");
    assert_rows(&file, "events FILE --where A!=1 --columns A", "A", "3");
    assert_says(&file, "events FILE --where A!=1 --stats", 0, "1 event was not decoded");
}

static void test_values_are_exact_and_text_stays_text(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = event_file_begin();
    uint32_t type =
        event_file_declare(&file, "Shop", 1, 0, "All", "u:Big f:Single d:Twice t:When s:Text");
    const uint64_t leap_day = 133536836961234567;
    event_file_add(&file, type, "ufdts", UINT64_MAX, 0.1, -INFINITY, leap_day,
                   "=1+1,\"x\"\n\033[2J");
    event_file_add(&file, type, "ufdts", UINT64_MAX - 1, 1e20, 1e-7 / 3, leap_day, "😀\xe2\x80\xae");
    assert_says(&file, "events FILE --columns '*' --format csv", 0,
                "18446744073709551615,0.1,-Infinity,2024-02-29T12:34:56.1234567Z,\"'=1+1,"
                "\"\"x\"\"\\x0a\\x1b[2J\"\n");
    assert_says(&file, "events FILE --columns '*' --format csv", 0,
                ",1e+20,3.3333333333333334e-08,");
    assert_says(&file, "events FILE --format json", 0, "\"Twice\": \"-Infinity\"");
    assert_says(&file, "events FILE --format json", 0, "\\ud83d\\ude00\\u202e");
    assert_says(&file, "events FILE", 0, "\\x0a\\x1b[2J");
    assert_rows(&file, "events FILE --where Big=18446744073709551614 --columns Single", "Single",
                "1e20");
    assert_rows(&file, "events FILE --where Single=0.1 --columns Single", "Single", "0.1");
}

static void test_tables_of_ranges(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = event_file_begin();
    uint32_t type =
        event_file_declare(&file, "Shop", 1, 0, "Table", "[{1:A u:B}:Rows [{1:A s:B}:Texts");
    event_file_add(&file, type, "21u1u21s1s", 2, 1, (uint64_t)2, 255, (uint64_t)0, 2, 3, "x", 4,
                   "y");
    event_file_add(&file, event_file_declare(&file, RUNTIME, 21, 0, "", ""), "ii2uuuu", 0, 2, 0,
                   (uint64_t)0xab0, (uint64_t)24, UINT64_MAX, (uint64_t)100000000);
    assert_rows(
        &file, "events FILE -e Table", "fields",
        "{'Rows':[{'A':1,'B':2},{'A':255,'B':0}],'Texts':[{'A':3,'B':'x'},{'A':4,'B':'y'}]}");
    assert_says(&file, "events FILE --format csv", 0,
                "[{\"\"RangeBase\"\": \"\"0xab0\"\", \"\"RangeLength\"\": 24}, {\"\"RangeBase\"\": "
                "\"\"0xffffffffffffffff\"\", \"\"RangeLength\"\": 100000000}]");
    assert_rows(&file, "events FILE --count-by name --sum RangeLength", "sum", "100000024;null");
}

struct drawn {
    double ms;
    int thread, number, index;
};

static int compare_drawn(const void *left, const void *right)
{
    const struct drawn *a = left, *b = right;
    return compare_values(b->number, a->number) ?: compare_values(a->ms, b->ms) ?: compare_values(a->index, b->index);
}

// Enough events that a ranking is cut several times, against a plain loop over them.
static void test_random_selections(void **state G_GNUC_UNUSED)
{
    enum {
        EVENTS = 6000,
        ROUNDS = 12
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_auto(event_file) file = event_file_begin();
    uint32_t type = event_file_declare(&file, "Shop", 1, 0, "Draw", "i:Index s:Padding i:Number");
    g_autofree struct drawn *all = g_new(struct drawn, EVENTS);
    double clocks[4] = {0};
    for (int i = 0; i < EVENTS; i++) {
        int thread = g_rand_int_range(random, 1, 4);
        all[i] = (struct drawn){clocks[thread] += g_rand_int_range(random, 0, 4), thread,
                                g_rand_int_range(random, -50, 50), i};
        file.thread = thread, file.ms = all[i].ms;
        event_file_add(&file, type, "isi", i, &"some padding"[i % 12], all[i].number);
    }
    qsort(all, EVENTS, sizeof *all, compare_drawn);

    for (int round = 0; round < ROUNDS; round++) {
        int limit = g_rand_int_range(random, -20, 60), from_ms = g_rand_int_range(random, 0, 1500);
        int top = round % 4 == 0 ? 0 : g_rand_int_range(random, 1, 40), count = 0;
        bool is_one_process = g_rand_boolean(random);
        g_autoptr(GString) expected = g_string_new(NULL);
        for (const struct drawn *event = all; event < all + EVENTS; event++) {
            bool passes = event->number < limit && event->ms >= from_ms &&
                          (!is_one_process || event->thread < 3);
            if (passes && (++count <= top || top == 0))
                g_string_append_printf(expected, "%s%d", count > 1 ? ";" : "", event->index);
        }
        g_autofree char *selection =
            g_strdup_printf("events FILE --where 'Number<%d' --from %d %s", limit, from_ms,
                            is_one_process ? "--process 100" : "");
        g_autofree char *sorted =
            g_strdup_printf("%s --sort Number --columns Index --top %d", selection, top);
        g_autofree char *counted = g_strconcat(selection, " --count-by name", NULL);
        g_autofree char *total = g_strdup_printf("%d", count);
        assert_rows(&file, sorted, "Index", expected->str);
        assert_rows(&file, counted, "count", total);
    }
}

// Whatever the bytes, each event is one row, and it is either decoded or counted.
static void test_random_payloads(void **state G_GNUC_UNUSED)
{
    enum {
        EVENTS = 2000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    g_auto(event_file) file = event_file_begin();
    event_file_declare(&file, "Shop", 1, 0, "Nested", "[{1:A [[1:B}:List s:Text b:Flag");
    event_file_declare(&file, "Shop", 2, 0, "Times", "[b:Flags t:When");
    event_file_declare(&file, "Shop", 3, 0, "Hollow", "[{}:Nothings f:Real");
    for (uint32_t id = 15; id <= 22; id++)
        event_file_declare(&file, RUNTIME, id, 0, "", "");
    for (int i = 0; i < EVENTS; i++) {
        unsigned words[12];
        for (size_t k = 0; k < G_N_ELEMENTS(words); k++)
            words[k] = g_rand_int_range(random, 0, g_rand_int_range(random, 0, 8) > 0 ? 3 : 65536);
        file.ms = i;
        event_file_add(&file, g_rand_int_range(random, 1, (int)file.type_count + 1),
                       &"222222222222"[g_rand_int_range(random, 0, 13)], words[0], words[1],
                       words[2], words[3], words[4], words[5], words[6], words[7], words[8],
                       words[9], words[10], words[11]);
    }
    json_t *answer = cli_json(event_file_path(&file), "events FILE"),
           *rows = json_object_get(answer, "rows");
    assert_int_equal(json_array_size(rows), EVENTS);
    int raw_count = 0;
    for (size_t i = 0; i < EVENTS; i++)
        raw_count +=
            json_object_get(json_object_get(json_array_get(rows, i), "fields"), "_raw") != NULL;
    assert_in_range(raw_count, EVENTS / 10, EVENTS * 9 / 10);
    assert_int_equal(
        json_integer_value(json_object_get(json_object_get(answer, "quality"), "undecoded_events")),
        raw_count);
    json_decref(answer);
}

static void test_events_that_share_an_id_stay_apart(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = event_file_begin();
    event_file_add(&file, event_file_declare(&file, "Shop", 7, 0, "Login", ""), "");
    event_file_add(&file, event_file_declare(&file, "Shop", 7, 1, "Logout", ""), "");
    event_file_add(&file, event_file_declare(&file, "Shop", 7, 2, "Login", ""), "");
    assert_rows(&file, "events FILE --stats", "name,count", "'Login',2;'Logout',1");
}

static void test_payloads_of_too_many_values_are_raw(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = event_file_begin();
    const unsigned whole = 32 << 16; // an offset of 0, and a size of all the payload
    event_file_add(&file, event_file_declare(&file, "Shop", 1, 0, "Located", "@1:A"), "221", 4, 1,
                   9);
    event_file_add(&file, event_file_declare(&file, "Shop", 2, 0, "Nested", "@@@@@@@@@@@@@@1:A"),
                   "iiiiiiii", whole, whole, whole, whole, whole, whole, whole, whole);
    g_autoptr(GString) fields = g_string_new("[{1:B");
    for (int i = 0; i < 200; i++)
        g_string_append(fields, " {}:E");
    g_string_append(fields, "}:A");
    event_file_add(&file, event_file_declare(&file, "Shop", 3, 0, "Hollow", fields->str), "2ll", 16,
                   (int64_t)0, (int64_t)0);
    assert_rows(&file, "events FILE -e Located --columns A", "A", "[9]");
    assert_answer(&file, "events FILE", "quality.undecoded_events", "2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rows_are_decoded_in_time_order),
        cmocka_unit_test(test_selection),
        cmocka_unit_test(test_columns_sorting_and_counting),
        cmocka_unit_test(test_mistakes_are_explained),
        cmocka_unit_test(test_misfits_are_raw_and_counted),
        cmocka_unit_test(test_values_are_exact_and_text_stays_text),
        cmocka_unit_test(test_tables_of_ranges),
        cmocka_unit_test(test_random_selections),
        cmocka_unit_test(test_random_payloads),
        cmocka_unit_test(test_events_that_share_an_id_stay_apart),
        cmocka_unit_test(test_payloads_of_too_many_values_are_raw),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
