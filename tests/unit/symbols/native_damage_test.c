#include "symbols/elf_builder.h"
#include "unit.h"

static void library_link(struct elf_folder *folder)
{
    elf_folder_link(folder,
                    ".globl first; function first; .cfi_startproc\n"
                    "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
                    "call imported@plt; .cfi_endproc; end first\n"
                    "second: .cfi_startproc; ret; .cfi_endproc",
                    "--build-id -z noseparate-code -z max-page-size=16 -z common-page-size=16 "
                    "--section-start=.plt=0x1fe0");
    elf_folder_run(folder, "objcopy --add-gnu-debuglink=library.o library.so\n"
                           "touch -d yesterday library.so");
}

static void foreign_files_are_refused(void **state)
{
    static const char *const names[] = {"empty", "text", "narrow.so", "library.o", "."};
    library_link(*state);
    elf_folder_run(*state, "touch empty; seq 100 > text; as --32 empty -o narrow.o\n"
                           "ld -m elf_i386 -shared narrow.o -o narrow.so");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GError) error = NULL;
        assert_false(elf_folder_try_open(*state, names[i], &error));
        assert_non_null(strstr(error->message, names[i]));
    }
}

static void a_changed_file_gives_no_new_answers(void **state)
{
    static const char *const changes[] = {
        ": > library.so", "sed s/second/broken/ library.so > other; cat other > library.so"};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        library_link(*state);
        struct native_image *image = elf_folder_open(*state, "library.so");
        assert_native_name(image, ELF_TEXT, "first");
        elf_folder_run(*state, changes[i]);
        assert_native_name(image, ELF_TEXT, "first");
        assert_native_name(image, ELF_TEXT + 6, "");
        assert_native_name(image, ELF_TEXT - 16, "");
        assert_int_equal(native_image_unwind_rule(image, ELF_TEXT).kind, UNWIND_UNKNOWN);
    }
}

static void loaded_rules_outlive_the_file(void **state)
{
    library_link(*state);
    struct native_image *image = elf_folder_open(*state, "library.so");
    assert_int_equal(native_image_unwind_rule(image, ELF_TEXT + 6).cfa_offset, 8);
    elf_folder_run(*state, ": > library.so");
    assert_int_equal(native_image_unwind_rule(image, ELF_TEXT + 1).cfa_offset, 16);
    assert_native_name(image, ELF_TEXT, "");
}

static void a_deleted_file_still_answers(void **state)
{
    library_link(*state);
    struct native_image *image = elf_folder_open(*state, "library.so");
    elf_folder_run(*state, "rm library.so");
    assert_native_name(image, ELF_TEXT + 6, "second");
    assert_native_name(image, ELF_TEXT - 16, "imported@plt");
    assert_int_equal(native_image_unwind_rule(image, ELF_TEXT + 1).cfa_offset, 16);
}

// Returns how many answers the image gave.
static unsigned ask_everything(struct native_image *image)
{
    struct native_segment segment;
    unsigned answers = native_image_segment(image, 0, UINT32_MAX, &segment);
    for (uint64_t address = ELF_TEXT - 32; address < ELF_TEXT + 8; address += 2) {
        struct native_symbol symbol;
        if (native_image_symbol(image, address, &symbol)) {
            assert_in_range(address, symbol.start, symbol.end - 1);
            g_autofree char *name = native_image_symbol_name(image, symbol.index);
            assert_true(name[0] != '\0' && g_utf8_validate(name, -1, NULL));
            answers++;
        }
        struct unwind_rule rule = native_image_unwind_rule(image, address);
        assert_true(rule.base < UNWIND_REGISTERS);
        answers += rule.kind != UNWIND_UNKNOWN;
    }
    return answers;
}

static void cut_and_corrupted_files_are_survived(void **state)
{
    enum {
        ROUNDS = 3000
    };
    struct elf_folder *folder = *state;
    library_link(folder);
    g_autofree char *path = g_build_filename(folder->path, "library.so", NULL);
    g_autofree char *whole = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(path, &whole, &size, NULL));

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned answering_rounds = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        g_autofree uint8_t *copy = g_memdup2(whole, size);
        for (unsigned changes = 1 + round % 32; changes > 0; changes--)
            copy[g_rand_int(random) % size] = (uint8_t)g_rand_int(random);
        size_t kept = round % 5 == 0 ? g_rand_int(random) % size : size;
        elf_folder_write(folder, "damaged.so", (struct bytes){copy, kept});
        g_autoptr(GError) error = NULL;
        if (elf_folder_try_open(folder, "damaged.so", &error))
            answering_rounds += ask_everything(folder->image) > 1;
        else
            assert_non_null(error);
    }
    assert_in_range(answering_rounds, ROUNDS / 2, ROUNDS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        elf_folder_test(foreign_files_are_refused),
        elf_folder_test(a_changed_file_gives_no_new_answers),
        elf_folder_test(loaded_rules_outlive_the_file),
        elf_folder_test(a_deleted_file_still_answers),
        elf_folder_test(cut_and_corrupted_files_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
