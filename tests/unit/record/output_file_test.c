#include "record/output/output_file.h"
#include "unit.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define END_MARK "\0\0\0\0"

static int folder_enter(void **state)
{
    *state = g_dir_make_tmp("perfglass-test-XXXXXX", NULL);
    return *state ? chdir(*state) : -1;
}

// Fails if a test has left a file, such as a temporary one.
static int folder_remove(void **state)
{
    g_autofree char *path = *state;
    return chdir("/") || rmdir(path);
}

static void assert_holds(const char *path, struct bytes expected)
{
    g_autofree char *content = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(path, &content, &size, NULL));
    assert_int_equal(size, expected.size);
    assert_memory_equal(content, expected.data, size);
}

static struct output_file *begun(const char *path, const char *content)
{
    struct output_file *file = NULL;
    assert_true(output_file_create(path, &file, NULL));
    assert_true(output_file_append(file, bytes_of_text(content), NULL));
    return file;
}

static void an_earlier_file_stays_until_publishing_and_may_be_kept(void **state G_GNUC_UNUSED)
{
    static const char *const contents[] = {"first", "second", "third"};
    static const char *const moved_to[] = {NULL, "t.1.nettrace", "t.2.nettrace"};
    for (size_t i = 0; i < G_N_ELEMENTS(contents); i++) {
        g_autoptr(output_file) file = begun("t.nettrace", contents[i]);
        struct output_names names = {0};
        assert_true(output_file_publish(file, true, &names, NULL));
        g_autofree char *path = names.path, *earlier = names.earlier_path;
        assert_string_equal(path, "t.nettrace");
        assert_int_equal(g_strcmp0(earlier, moved_to[i]), 0);
    }
    output_file_free(begun("t.nettrace", "never published"));
    assert_holds("t.1.nettrace", LITERAL("first" END_MARK));
    assert_holds("t.2.nettrace", LITERAL("second" END_MARK));
    assert_holds("t.nettrace", LITERAL("third" END_MARK));
    assert_int_equal(unlink("t.nettrace") | unlink("t.1.nettrace") | unlink("t.2.nettrace"), 0);
}

static void the_file_is_private_and_whole_even_after_a_failed_append(void **state G_GNUC_UNUSED)
{
    g_autoptr(output_file) file = begun("t", "head");
    struct output_names names = {0};
    assert_true(output_file_publish(file, false, &names, NULL));
    g_free(names.path);
    struct stat status;
    assert_true(stat("t", &status) == 0 && (status.st_mode & 077) == 0);
    assert_true(output_file_append(file, LITERAL("block"), NULL));
    assert_true(output_file_append(file, (struct bytes){0}, NULL));

    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    for (rlim_t limit = 13; limit < 21; limit++) {
        g_autoptr(GError) error = NULL;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, usual.rlim_max});
        bool is_written = output_file_append(file, LITERAL("too much"), &error);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_true(!is_written && g_str_has_prefix(error->message, "t: cannot write"));
        assert_holds("t", LITERAL("headblock" END_MARK));
    }
    assert_int_equal(unlink("t"), 0);
}

static void what_cannot_be_a_file_is_refused(void **state G_GNUC_UNUSED)
{
    static const char *const paths[] = {"", ".", "new/", "missing/t.nettrace", "fifo"};
    assert_int_equal(mkfifo("fifo", 0600), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        struct output_file *file;
        g_autoptr(GError) error = NULL;
        assert_false(output_file_create(paths[i], &file, &error));
        assert_non_null(error);
    }
    assert_int_equal(unlink("fifo"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_earlier_file_stays_until_publishing_and_may_be_kept,
                                        folder_enter, folder_remove),
        cmocka_unit_test_setup_teardown(the_file_is_private_and_whole_even_after_a_failed_append,
                                        folder_enter, folder_remove),
        cmocka_unit_test_setup_teardown(what_cannot_be_a_file_is_refused, folder_enter,
                                        folder_remove),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
