// The files of PerfView's user commands keep a trace's text as text.
#include "cli/cli_builder.h"
#include "cli/perfview/html_page.h"
#include "unit.h"

#include <glib/gstdio.h>

static void a_page_escapes_all_text(G_GNUC_UNUSED void **state)
{
    const char *hostile = "</td><script>&\033\xff";
    g_autoptr(result) answer = result_new();
    answer->title = "Title";
    result_add_fact(answer, "process", "Process", COLUMN_TEXT, text_value(hostile));
    result_add_note(answer, hostile);
    result_add_columns(answer, &(struct column){"name", "Name", COLUMN_FRAME}, 1);
    result_add_row(answer, text_value(hostile));
    g_autofree char *page = NULL;
    size_t size_bytes = 0;
    FILE *out = open_memstream(&page, &size_bytes);
    html_page_print(answer, hostile, out);
    fclose(out);
    assert_null(strstr(page, "<script"));
    g_auto(GStrv) parts = g_strsplit(page, "&lt;/td&gt;&lt;script&gt;&amp;\\x1b\\xff", 0);
    assert_int_equal(g_strv_length(parts) - 1, 5); // the title twice, a fact, a note and a cell
}

static void stacks_are_saved_under_perfviews_headings(G_GNUC_UNUSED void **state)
{
    char *path = recording_build(RECORDING_WHOLE);
    g_auto(finished) done = cli_run(path, "UserCommand SaveCPUStacksAsCsv FILE Shop");
    assert_int_equal(done.status, 0);
    g_autofree char *written = g_strchomp(g_strdup(strstr(done.err, "wrote ") + strlen("wrote ")));
    g_autofree char *text = NULL;
    assert_true(g_str_has_suffix(written, ".perfView.csv"));
    assert_true(g_file_get_contents(written, &text, NULL, NULL));
    g_remove(written);
    recording_remove(path);
    assert_true(g_str_has_prefix(text, "Name,Exc,Exc%,Inc,Inc%,Fold,First,Last\n"));
    assert_non_null(strstr(text, "Parse,60,60,60,60,0,"));
    assert_non_null(strstr(text, ",\"\"名前\"\"\",10,10,10,10,0,"));
    assert_null(strstr(text, "side"));
    assert_null(strchr(text, '\033'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_page_escapes_all_text),
        cmocka_unit_test(stacks_are_saved_under_perfviews_headings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
