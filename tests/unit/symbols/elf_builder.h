// Small libraries that binutils builds from assembly, in a temporary folder.
#pragma once

#include "symbols/native_image.h"

struct elf_folder {
    char *path;
    struct native_image *image; // the one opened last
};

// For cmocka: the state is a struct elf_folder.
int elf_folder_setup(void **state);
int elf_folder_teardown(void **state);
#define elf_folder_test(test)                                                                      \
    cmocka_unit_test_setup_teardown(test, elf_folder_setup, elf_folder_teardown)

// Runs a shell command in the folder; the test fails if it does.
void elf_folder_run(const struct elf_folder *folder, const char *command);

void elf_folder_write(const struct elf_folder *folder, const char *name, struct bytes content);

// Links library.so, with .text at ELF_TEXT. The source may put `function NAME` and `end NAME`
// around a sized local function.
enum {
    ELF_TEXT = 0x2000
};
void elf_folder_link(const struct elf_folder *folder, const char *source, const char *options);

// Opens a file as folder->image, with the subfolder "root" as its debug root.
bool elf_folder_try_open(struct elf_folder *folder, const char *name, GError **error);
struct native_image *elf_folder_open(struct elf_folder *folder, const char *name);

// An address with no symbol is expected as "".
void assert_native_name(struct native_image *image, uint64_t address, const char *expected);
