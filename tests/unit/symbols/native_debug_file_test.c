#include "symbols/elf_builder.h"
#include "unit.h"

// Makes stripped.so, with a link to library.debug.
static void split(struct elf_folder *folder, const char *options)
{
    elf_folder_link(folder,
                    "function private; nop; end private\n"
                    ".globl public; function public; nop; end public",
                    options);
    elf_folder_run(folder, "objcopy --only-keep-debug library.so library.debug\n"
                           "objcopy -S --add-gnu-debuglink=library.debug library.so stripped.so");
}

static void assert_private_name(struct elf_folder *folder, const char *expected)
{
    struct native_image *image = elf_folder_open(folder, "stripped.so");
    assert_native_name(image, ELF_TEXT, expected);
    assert_native_name(image, ELF_TEXT + 1, "public");
}

static void every_place_is_searched(void **state)
{
    static const char *const places[] = {"./library.debug", ".debug/library.debug",
                                         "root$PWD/library.debug",
                                         "root/.build-id/01/23abcd.debug"};
    split(*state, "--build-id=0x0123abcd");
    struct native_image *image = elf_folder_open(*state, "stripped.so");
    assert_string_equal(native_image_build_id(image), "0123abcd");
    assert_string_equal(native_image_debug_link(image), "library.debug");
    elf_folder_run(*state, "mv library.debug kept");
    assert_private_name(*state, "");

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *command =
            g_strdup_printf("rm -rf library.debug .debug root; install -D kept \"%s\"", places[i]);
        elf_folder_run(*state, command);
        assert_private_name(*state, "private");
    }
}

static void another_build_is_passed_over(void **state)
{
    split(*state, "--build-id=0x0123abcd");
    elf_folder_link(*state, "function wrong; nop; nop; end wrong", "--build-id=0x0123abce");
    elf_folder_run(*state, "mv library.debug kept; cp library.so library.debug\n"
                           "install -D library.so root/.build-id/01/23abcd.debug");
    assert_private_name(*state, "");
    elf_folder_run(*state, "install -D kept .debug/library.debug");
    assert_private_name(*state, "private");
}

static void the_checksum_decides_without_a_build_id(void **state)
{
    split(*state, "--build-id=none");
    assert_null(native_image_build_id(elf_folder_open(*state, "stripped.so")));
    assert_null(native_image_debug_link(elf_folder_open(*state, "library.so")));
    assert_private_name(*state, "private");
    elf_folder_run(*state, "echo >> library.debug");
    assert_private_name(*state, "");
}

static void a_fifo_is_not_waited_for(void **state)
{
    split(*state, "--build-id");
    elf_folder_run(*state, "rm library.debug; mkfifo library.debug");
    assert_private_name(*state, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        elf_folder_test(every_place_is_searched),
        elf_folder_test(another_build_is_passed_over),
        elf_folder_test(the_checksum_decides_without_a_build_id),
        elf_folder_test(a_fifo_is_not_waited_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
