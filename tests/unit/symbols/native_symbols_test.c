#include "symbols/elf_builder.h"
#include "unit.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

// The name of a function of this process, found as the recorder would find it.
static void assert_loaded_name(const void *function, const char *expected)
{
    Dl_info info;
    struct link_map *map = NULL;
    assert_true(dladdr1(function, &info, (void **)&map, RTLD_DL_LINKMAP));
    const char *path = map->l_name[0] ? map->l_name : "/proc/self/exe";
    struct native_image *image = NULL;
    assert_true(native_image_open(open(path, O_RDONLY), path, "/nonexistent", &image, NULL));
    assert_native_name(image, (uintptr_t)function - map->l_addr + 1, expected);
    native_image_free(image);
}

static void names_this_process(void **state G_GNUC_UNUSED)
{
    assert_loaded_name(names_this_process, "names_this_process");
    void *libc = dlopen("libc.so.6", RTLD_NOW);
    assert_loaded_name(dlsym(libc, "__libc_malloc"), "malloc");
    assert_loaded_name(dlsym(libc, "__libc_free"), "free");
    assert_loaded_name(dlsym(libc, "__read"), "read");
    dlclose(libc);
}

static void reads_the_vdso(void **state G_GNUC_UNUSED)
{
    void *vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
    assert_non_null(vdso);
    uint64_t address = (uintptr_t)dlsym(vdso, "__vdso_time") - getauxval(AT_SYSINFO_EHDR);
    struct native_image *image = NULL;
    assert_true(native_image_open_vdso("/nonexistent", &image, NULL));
    assert_native_name(image, address, "time");
    assert_int_equal(native_image_unwind_rule(image, address).cfa_offset, 8);
    native_image_free(image);
    dlclose(vdso);
}

static void a_sized_symbol_covers_its_size(void **state)
{
    elf_folder_link(*state,
                    "function first; .skip 4; label: .skip 4\n"
                    "function inner; .skip 2; end inner; .skip 6; end first; .skip 16\n"
                    "function _ZN4math3addEii; .skip 8; end _ZN4math3addEii\n"
                    ".type table, @object; table: .skip 8; end table",
                    "");
    struct native_image *image = elf_folder_open(*state, "library.so");
    assert_native_name(image, ELF_TEXT - 1, "");
    for (uint64_t offset = 0; offset < 48; offset++) {
        const char *name = offset < 16 ? "first" : offset / 8 == 4 ? "math::add(int, int)" : "";
        assert_native_name(image, ELF_TEXT + offset, name);
    }
    struct native_symbol first, again, other;
    assert_true(native_image_symbol(image, ELF_TEXT, &first));
    assert_true(native_image_symbol(image, ELF_TEXT + 15, &again));
    assert_true(native_image_symbol(image, ELF_TEXT + 32, &other));
    assert_int_equal(first.index, again.index);
    assert_int_not_equal(first.index, other.index);
}

static void a_label_ends_where_other_code_may_begin(void **state)
{
    elf_folder_link(*state,
                    ".globl first; first: alias: .skip 8\n"
                    "function sized; .skip 4; end sized; .skip 4\n"
                    "framed: .cfi_startproc; .skip 8; .cfi_endproc\n"
                    ".cfi_startproc; .skip 8; .cfi_endproc\n"
                    "last: .skip 8",
                    "");
    struct native_image *image = elf_folder_open(*state, "library.so");
    assert_native_name(image, ELF_TEXT + 7, "first");
    assert_native_name(image, ELF_TEXT + 8, "sized");
    assert_native_name(image, ELF_TEXT + 12, "");
    assert_native_name(image, ELF_TEXT + 24, "");
    assert_native_name(image, ELF_TEXT + 23, "framed");
    assert_native_name(image, ELF_TEXT + 39, "last");
    assert_native_name(image, ELF_TEXT + 40, "");

    elf_folder_run(*state, "objcopy --strip-all library.so stripped.so");
    image = elf_folder_open(*state, "stripped.so");
    assert_native_name(image, ELF_TEXT, "first");
    assert_native_name(image, ELF_TEXT + 8, "");
}

static void the_best_alias_wins(void **state)
{
    elf_folder_write(*state, "versions", bytes_of_text("V1 {};"));
    elf_folder_link(*state,
                    ".globl __sleep, strchr, old_open; .weak sleep, index\n"
                    "function __sleep; function sleep; function s; nop\n"
                    "end __sleep; end sleep; end s\n"
                    "function index; function strchr; nop; end index; end strchr\n"
                    "function old_open; nop; end old_open; .symver old_open, open@V1, remove",
                    "--version-script versions");
    struct native_image *image = elf_folder_open(*state, "library.so");
    assert_native_name(image, ELF_TEXT, "sleep");
    assert_native_name(image, ELF_TEXT + 1, "strchr");
    assert_native_name(image, ELF_TEXT + 2, "open");
}

static void a_long_name_is_whole(void **state)
{
    g_autofree char *name = g_strnfill(5000, 'n');
    g_autofree char *source = g_strconcat(name, ": nop", NULL);
    elf_folder_link(*state, source, "");
    assert_native_name(elf_folder_open(*state, "library.so"), ELF_TEXT, name);
}

// Where the five-byte call at this address leads.
static uint64_t call_target(const struct elf_folder *folder, uint64_t address)
{
    struct native_segment segment;
    assert_true(native_image_segment(folder->image, 0, UINT32_MAX, &segment));
    g_autofree char *path = g_build_filename(folder->path, "library.so", NULL);
    int fd = open(path, O_RDONLY);
    int32_t displacement = 0;
    off_t offset = (off_t)(address + 1 - segment.address + segment.offset);
    assert_int_equal(pread(fd, &displacement, sizeof displacement, offset), sizeof displacement);
    close(fd);
    return address + 5 + (uint64_t)displacement;
}

static void stubs_are_named_for_their_targets(void **state)
{
    static const char *const layouts[] = {"-z lazy", "-z now", "-z ibtplt"};
    static const char *const names[] = {"lazy@plt", "run()@plt", "taken@plt", "also_taken@plt",
                                        "copy@plt"};
    for (size_t layout = 0; layout < G_N_ELEMENTS(layouts); layout++) {
        elf_folder_link(*state,
                        "call lazy@plt; call _Z3runv@plt; call taken@plt; call also_taken@plt\n"
                        "call copy@plt\n"
                        ".type copy, @gnu_indirect_function; copy: ret; end copy\n"
                        "mov taken@gotpcrel(%rip), %rax; mov also_taken@gotpcrel(%rip), %rax",
                        layouts[layout]);
        struct native_image *image = elf_folder_open(*state, "library.so");
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
            uint64_t stub = call_target(*state, ELF_TEXT + 5 * i);
            assert_native_name(image, stub, names[i]);
            assert_native_name(image, stub + 7, names[i]);
        }
        assert_native_name(image, call_target(*state, ELF_TEXT) + 15, "lazy@plt");
        assert_native_name(image, ELF_TEXT + 25, "copy@resolver");
    }
}

static void only_code_is_a_segment(void **state)
{
    elf_folder_link(*state, "nop", "-z separate-code -Ttext=0x402000");
    struct native_image *image = elf_folder_open(*state, "library.so");
    struct native_segment segment;
    assert_false(native_image_segment(image, 0, 0x1000, &segment));
    assert_true(native_image_segment(image, 0x1000, 0x1000, &segment));
    assert_int_equal(segment.address, 0x402000);
    assert_int_equal(segment.offset, 0x1000);
    assert_false(native_image_segment(image, 0x2000, 0x1000, &segment));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_this_process),
        cmocka_unit_test(reads_the_vdso),
        elf_folder_test(a_sized_symbol_covers_its_size),
        elf_folder_test(a_label_ends_where_other_code_may_begin),
        elf_folder_test(the_best_alias_wins),
        elf_folder_test(a_long_name_is_whole),
        elf_folder_test(stubs_are_named_for_their_targets),
        elf_folder_test(only_code_is_a_segment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
