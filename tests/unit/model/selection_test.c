#include "model/selection.h"
#include "unit.h"

// A digit for each thread, or the error.
static void assert_selects(const char *process, const char *thread, const char *expected)
{
    g_autoptr(trace) trace = trace_new("test");
    vector_push(&trace->processes,
                (struct process){10, "dotnet", "/bin/dotnet exec /app/Shop.dll Other.dll"});
    vector_push(&trace->processes,
                (struct process){20, "a-very-long-nam", "/bin/a-very-long-name Shop.dll"});
    vector_push(&trace->processes, (struct process){30});
    vector_push(&trace->threads, (struct thread){0, 10});
    vector_push(&trace->threads, (struct thread){0, 11, "Über"});
    vector_push(&trace->threads, (struct thread){1, 21, "über"});
    vector_push(&trace->threads, (struct thread){2, 31});
    const bool *selected;
    g_autoptr(GError) error = NULL;
    char digits[5] = "";
    if (trace_select_threads(trace, process, thread, &trace->arena, &selected, &error)) {
        for (size_t i = 0; i < trace->threads.count; i++)
            digits[i] = selected[i] ? '1' : '0';
    }
    assert_string_equal(error ? error->message : digits, expected);
}

static void numbers_and_names_choose_threads(void **state G_GNUC_UNUSED)
{
    assert_selects(NULL, NULL, "1111");
    assert_selects("30", NULL, "0001");
    assert_selects("DOTNET", NULL, "1100");
    assert_selects("shop", NULL, "1100");
    assert_selects("Shop.dll", "10", "1000");
    assert_selects("a-very-long-name", NULL, "0010");
    assert_selects(NULL, "ÜBER", "0110");
    assert_selects("20", "ÜBER", "0010");
}

static void choosing_nothing_lists_what_there_is(void **state G_GNUC_UNUSED)
{
    assert_selects(
        "Other", NULL,
        "no process is called 'Other'; the trace has dotnet (10), a-very-long-nam (20), 30");
    assert_selects("10", "21",
                   "no thread of that process is called '21'; the trace has 10, Über (11)");
    assert_selects("30", "\xff", "no thread of that process is called '\xff'; the trace has 31");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_and_names_choose_threads),
        cmocka_unit_test(choosing_nothing_lists_what_there_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
