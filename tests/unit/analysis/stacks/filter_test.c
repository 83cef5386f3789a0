// What groups, folds, includes, excludes and presets do to one stack.
#include "stack_builder.h"

#include "unit.h"

#define STACK "app!Main;libA!f;libA!g;app!cb;libA!h"

struct example {
    const char *frames;
    struct settings settings;
    const char *expected;
};

#define assert_examples(examples)                                                                  \
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++)                                            \
    assert_becomes((examples)[i].frames, (examples)[i].settings, (examples)[i].expected)

static void test_groups_meet_other_patterns(void **state G_GNUC_UNUSED)
{
    static const struct example examples[] = {
        {STACK, {0}, STACK},
        {STACK, {"libA!->LIB"}, "app!Main;LIB;app!cb;LIB"},
        {STACK, {"libA!=>LIB"}, "app!Main;LIB <<libA!f>>;app!cb;LIB <<libA!h>>"},
        {STACK, {"app!->;!=>OTHER"}, "app!Main;OTHER <<libA!f>>;app!cb;OTHER <<libA!h>>"},
        {STACK, {"libA!->X;^X->Y"}, "app!Main;Y;app!cb;Y"},
        {STACK, {"libA!->X;^X->"}, STACK},
        {STACK, {"libA!->LIB", .exclude = "libA!g"}, "app!Main;LIB;app!cb;LIB"},
        {STACK, {"libA!=>LIB", .exclude = "libA!g"}, "discarded"},
        {STACK, {"libA!=>LIB", .include = "libA!g"}, "discarded"},
        {"a!m;libA!f;libA!g", {"libA!=>LIB", .include = "LIB <<libA!f"}, "a!m;LIB <<libA!f>>"},
        {"a!m;libA!f;libA!g", {"libA!=>LIB", .fold = "libA!f"}, "a!m;LIB <<libA!g>>"},
        {STACK, {.fold = "cb", .include = "cb"}, "discarded"},
        {STACK, {"libA!->LIB", .fold = "cb"}, "app!Main;LIB"},
    };
    assert_examples(examples);
}

static void test_group_syntax(void **state G_GNUC_UNUSED)
{
    static const struct example examples[] = {
        {"a!f", {" [a comment] a!->X"}, "X"},
        {"a!f", {"[no grouping]"}, "a!f"},
        {"a!f;[vdso]!g", {"[vdso]!->OS"}, "a!f;OS"},
        {"a!f;a!g", {"A!"}, "a!"},
        {"a!f", {"a!->  X Y  "}, "X Y"},
        {"a!f;a!f g", {"f ->X"}, "a!f;X"},
        {"a!op->x", {"op->x=>P"}, "P <<a!op->x>>"},
        {"a!f", {"a!=>X;X->Y"}, "X <<a!f>>"},
        {"a!f", {";; {%}!{%}->$2 of $1, $& ;"}, "f of a, a!f"},
        {"a!f", {"a!{x}|f->$1"}, "a!f"},
        {"a!f;a!g", {"@f;g->X"}, "f;X"},
        {"Thread (7);a!f", {"Thread -> AllThreads"}, "AllThreads;a!f"},
        {"?!?", {"{%}!=>module $1"}, "module ? <<?!?>>"},
        {"a!N.C.f(x);a!N.C.g()", {"{%!*}.%(->class $1;{%!*}::->class $1"}, "class a!N.C"},
        {"C:\\bin\\app.exe!f;C:\\os\\k.dll!g", {"\\bin\\%!->;!=>OTHER"}, "app!f;OTHER <<k!g>>"},
    };
    assert_examples(examples);
}

static void test_lists(void **state G_GNUC_UNUSED)
{
    static const struct example examples[] = {
        {"A;B;C", {.include = " C ; A "}, "A;B;C"},
        {"A;B;C", {.include = "A;D"}, "discarded"},
        {"A;B;C", {.include = "A|D"}, "A;B;C"},
        {"A;B;C", {.include = "A;", .exclude = ";", .fold = " ;"}, "A;B;C"},
        {"A;B;C", {.include = "ROOT"}, "discarded"},
        {"A;B;C", {.exclude = "ROOT"}, "A;B;C"},
        {"A;B;C", {.exclude = "D;B", .fold = "B"}, "discarded"},
        {"A;B;C", {.fold = "A;B"}, "A;C"},
        {"/lib/a.so!f", {.include = "^/lib/"}, "a.so!f"},
        {"/lib/a.so!f", {.include = "^a.so"}, "discarded"},
    };
    assert_examples(examples);
}

static void test_any_number_of_includes(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) frames = g_string_new("f0.");
    for (int i = 1; i < 100; i++)
        g_string_append_printf(frames, ";f%d.", i);
    g_autofree char *one_more = g_strconcat(frames->str, ";f100.", NULL);
    assert_becomes(frames->str, (struct settings){.include = frames->str}, frames->str);
    assert_becomes(frames->str, (struct settings){.include = one_more}, "discarded");
}

static void test_merging(void **state G_GNUC_UNUSED)
{
    static const struct example examples[] = {
        {"a!f;a!f;a!f;a!f", {0}, "a!f"},
        {"a!f@1;a!f@1;a!f@1;a!f@2", {0}, "a!f;a!f"},
        {"a!T.MoveNext()@1;a!T.MoveNext()@2", {0}, "a!T.MoveNext()"},
        {"a!f@1;a!f@2", {"f->a!f"}, "a!f"},
        {"/x/a!?@1;/x/a!?@2;b!?;?!?@1;?!?@2", {0}, "a!?;b!?;?!?"},
        {"a!f;a!g;a!f", {.fold = "g"}, "a!f"},
        {"a!f()::{lambda()#1};a!f()::{lambda()#2}", {0}, "a!f()::{lambda()#1};a!f()::{lambda()#2}"},
    };
    assert_examples(examples);
}

static void test_presets(void **state G_GNUC_UNUSED)
{
    static const struct example examples[] = {
        {"/lib/ld-linux-x86-64.so.2!f;/lib/libstdc++.so.6!a/b!;[kernel.kallsyms]!g;?!?",
         {.preset = "modules"},
         "module ld-linux-x86-64.so.2;module libstdc++.so.6;module [kernel.kallsyms];module ?"},
        {"Process64 a (1) Args: hi!;C:\\x\\a-b.dll!f;C:\\x\\a-b.dll!g",
         {.preset = "module-entries"},
         "Process64 a (1) Args: hi!;module a-b <<a-b!f>>"},
        {"/x/a!f;/y/a!g",
         {.preset = "module-path-entries"},
         "module /x/a <<a!f>>;module /y/a <<a!g>>"},
        {"/x/a-b.dll!N.C..ctor(N.D);/x/a-b.dll!N.C.<f>b__0();/x/c.so!n::C::f(std::string);c.so!g",
         {.preset = "classes"},
         "class a-b!N.C;class c.so!n::C;c.so!g"},
        {"a!N.C.f();a!N.C.g()", {.preset = "class-entries"}, "class a!N.C <<a!N.C.f()>>"},
        {"a!f;mscorlib!g;System.Linq!h;Systemic!i",
         {.preset = "framework"},
         "a!f;LIB <<mscorlib!g>>;Systemic!i"},
        {"Thread (7) CPU=1ms;a!Thread x", {.preset = "merge-threads"}, "AllThreads;a!Thread x"},
        {"Process64 my-app (12) Args: (3);Thread (7)", {.preset = "ignore-ids"}, "my-app;Thread"},
    };
    assert_examples(examples);
}

static void test_my_code_keeps_the_users_modules(void **state G_GNUC_UNUSED)
{
    static const char *const frames[][2] = {
        {"/srv/shop/Shop.dll!Shop.Run(class System.String)", "Shop!Shop.Run(class System.String)"},
        {"/srv/shop/Systemic.dll!f", "Systemic!f"},
        {"/usr/lib/shop/libcart-1.2.so!f", "libcart-1.2.so!f"},
        {"/usr/local/bin/my-server!?", "my-server!?"},
        {"/home/ann/lib/libmath.so!f", "libmath.so!f"},
        {"C:\\Shop\\shop.exe!main", "shop!main"},
        {"?!Shop.Run()", "?!Shop.Run()"},
        {"Process64 dotnet (1) Args: /usr/lib/x!", "Process64 dotnet (1) Args: /usr/lib/x!"},
        {"BROKEN", "BROKEN"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++)
        assert_becomes(frames[i][0], (struct settings){.preset = "my-code"}, frames[i][1]);
}

static void test_my_code_groups_the_rest(void **state G_GNUC_UNUSED)
{
    assert_becomes("app!Main;/app/System.Linq.dll!Sum;/app/Microsoft.Extensions.Logging.dll!f;"
                   "/opt/dotnet/shared/Microsoft.NETCore.App/8.0.1/WindowsBase.dll!f;"
                   "/app/libcoreclr.so!?;/app/libSystem.Native.so!f;/opt/dotnet/dotnet!main;"
                   "/usr/lib/x86_64-linux-gnu/libxml2.so.2!f;/lib64/ld-linux-x86-64.so.2!f;"
                   "/opt/gcc/lib/libstdc++.so.6.0.30!f;libc-2.31.so!f;[kernel.kallsyms]!f;"
                   "[vdso]!?;?!?;/memfd:doublemapper (deleted)!?;C:\\Windows\\System32\\a.dll!f;"
                   "C:\\x\\coreclr.dll!f;ntoskrnl.exe!f;app!Callback",
                   (struct settings){.preset = "my-code"},
                   "app!Main;OTHER <<System.Linq!Sum>>;app!Callback");
    assert_becomes("System.Linq!f;System.Text!g",
                   (struct settings){"System.Linq!->", .preset = "my-code"},
                   "System.Linq!f;OTHER <<System.Text!g>>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_groups_meet_other_patterns),
        cmocka_unit_test(test_group_syntax),
        cmocka_unit_test(test_lists),
        cmocka_unit_test(test_any_number_of_includes),
        cmocka_unit_test(test_merging),
        cmocka_unit_test(test_presets),
        cmocka_unit_test(test_my_code_keeps_the_users_modules),
        cmocka_unit_test(test_my_code_groups_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
