#include "record/attach/dotnet_process.h"
#include "record/attach/runtime_version.h"
#include "unit.h"

static void a_process_is_named_for_its_application(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"/usr/bin/dotnet bin/My.App.dll other.dll", "My.App"},
        {"dotnet exec --depsfile a.json --roll-forward Major tool.EXE", "tool"},
        {"./My.App input.dll", "My.App"},
        {"dotnet test Tests.dll", "dotnet"},
        {"dotnet --info", "dotnet"},
        {"dotnet exec", "dotnet"},
        {"dotnet", "dotnet"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) words = g_strsplit(cases[i][0], " ", 0);
        g_autofree char *name = dotnet_application_name((const char *const *)words);
        assert_string_equal(name, cases[i][1]);
    }
}

static void a_library_gives_its_version(void **state G_GNUC_UNUSED)
{
    g_autofree char *version = runtime_version_in(LITERAL("\0@(#)Version 8.0.1525.16413 @Commit"));
    assert_string_equal(version, "8.0.15");
    assert_int_equal(runtime_version_major(version), 8);
    assert_null(runtime_version_in(LITERAL("@(#)Version 4.700.22.55902")));
    assert_null(runtime_version_in(LITERAL("@(#)Version 10.")));
    assert_null(runtime_version_in((struct bytes){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_process_is_named_for_its_application),
        cmocka_unit_test(a_library_gives_its_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
