#include "symbols/elf_builder.h"
#include "symbols/kernel_symbols.h"
#include "unit.h"

static bool open_text(const struct elf_folder *folder, const char *text,
                      struct kernel_symbols **symbols, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, "kallsyms", NULL);
    if (text)
        elf_folder_write(folder, "kallsyms", bytes_of_text(text));
    return kernel_symbols_open(path, symbols, error);
}

static const char *name_at(const struct kernel_symbols *symbols, uint64_t address)
{
    struct native_symbol symbol;
    if (!kernel_symbols_find(symbols, address, &symbol))
        return "";
    assert_in_range(address, symbol.start, symbol.end - 1);
    return kernel_symbols_name(symbols, symbol.index);
}

static void names_code_and_nothing_else(void **state)
{
    struct kernel_symbols *symbols = NULL;
    assert_true(open_text(*state,
                          "0000000000000000 A fixed_percpu_data\n"
                          "ffffffff81000000 T _stext\n"
                          "ffffffff81000000 T __startup\n"
                          "ffffffff81000000 T __entry_text_start\n"
                          "ffffffff81000100 T __pfx_schedule\n"
                          "ffffffff81000110 t sched\n"
                          "ffffffff81000110 T schedule\n"
                          "ffffffff81000200 t __cfi_arch_idle\n"
                          "ffffffff81000210 W arch_idle\n"
                          "ffffffff81000300 T _etext\n"
                          "ffffffff81000400 D jiffies\n"
                          "not a symbol\n"
                          "ffffffff81000500\n"
                          "ffffffffc0002000 t ext4_write\t[ext4]\n"
                          "ffffffffc0001000 t ext4_read\t[ext4]\n"
                          "ffffffffc0001080 r ext4_table\t[ext4]\n"
                          "ffffffffc0800010 t bpf_prog_6deef7357e7b4530_filter\t[bpf]",
                          &symbols, NULL));
    assert_int_equal(kernel_symbols_locate(symbols, "schedule", 0), 0xffffffff81000110);
    assert_int_equal(kernel_symbols_locate(symbols, "sched", 0), 0xffffffff81000110);
    assert_int_equal(kernel_symbols_locate(symbols, "jiffies", 0), 0);
    assert_string_equal(name_at(symbols, 0), "");
    assert_string_equal(name_at(symbols, 0xffffffff810000ff), "__startup");
    assert_string_equal(name_at(symbols, 0xffffffff81000100), "");
    assert_string_equal(name_at(symbols, 0xffffffff81000110), "schedule");
    assert_string_equal(name_at(symbols, 0xffffffff81000200), "");
    assert_string_equal(name_at(symbols, 0xffffffff810002ff), "arch_idle");
    assert_string_equal(name_at(symbols, 0xffffffff81000300), "");
    assert_string_equal(name_at(symbols, 0xffffffff81000400), "");
    assert_string_equal(name_at(symbols, 0xffffffffc000107f), "ext4_read");
    assert_string_equal(name_at(symbols, 0xffffffffc0001080), "");
    assert_string_equal(name_at(symbols, 0xffffffffc0002fff), "ext4_write");
    assert_string_equal(name_at(symbols, 0xffffffffc0003000), "");
    assert_string_equal(name_at(symbols, 0xffffffffc0800020), "bpf_prog_6deef7357e7b4530_filter");
    assert_string_equal(name_at(symbols, 0xffffffffc0801000), "");
    kernel_symbols_free(symbols);
}

static void says_why_there_are_no_names(void **state)
{
    static const struct {
        const char *text, *reason;
    } cases[] = {
        {NULL, "cannot open"},
        {"", "lists no functions"},
        {"0000000000000000 T read\n0000000000000000 t write\n", "every address as 0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct kernel_symbols *symbols = NULL;
        g_autoptr(GError) error = NULL;
        assert_false(open_text(*state, cases[i].text, &symbols, &error));
        assert_non_null(strstr(error->message, cases[i].reason));
    }
}

static void tells_functions_of_one_name_apart_by_their_size(void **state)
{
    struct kernel_symbols *symbols = NULL;
    assert_true(open_text(*state, "1000 t show\n1040 t show\n1140 t show\n1150 T _etext\n",
                          &symbols, NULL));
    assert_int_equal(kernel_symbols_locate(symbols, "show", 0x40), 0x1000);
    assert_int_equal(kernel_symbols_locate(symbols, "show", 0x100), 0x1040);
    assert_int_equal(kernel_symbols_locate(symbols, "show", 0x10), 0x1140);
    kernel_symbols_free(symbols);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        elf_folder_test(names_code_and_nothing_else),
        elf_folder_test(tells_functions_of_one_name_apart_by_their_size),
        elf_folder_test(says_why_there_are_no_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
