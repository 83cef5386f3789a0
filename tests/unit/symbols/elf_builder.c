#include "symbols/elf_builder.h"

#include "unit.h"

#include <fcntl.h>
#include <stdio.h>

int elf_folder_setup(void **state)
{
    struct elf_folder *folder = g_new0(struct elf_folder, 1);
    folder->path = g_dir_make_tmp("perfglass-elf-XXXXXX", NULL);
    *state = folder;
    return folder->path ? 0 : -1;
}

int elf_folder_teardown(void **state)
{
    struct elf_folder *folder = *state;
    native_image_free(folder->image);
    g_autofree char *quoted = g_shell_quote(folder->path);
    g_autofree char *command = g_strconcat("rm -r ", quoted, NULL);
    elf_folder_run(folder, command);
    g_free(folder->path);
    g_free(folder);
    return 0;
}

void elf_folder_run(const struct elf_folder *folder, const char *command)
{
    const char *arguments[] = {"/bin/sh", "-ec", command, NULL};
    int status = 0;
    assert_true(g_spawn_sync(folder->path, (char **)arguments, NULL, G_SPAWN_DEFAULT, NULL, NULL,
                             NULL, NULL, &status, NULL));
    assert_int_equal(status, 0);
}

void elf_folder_write(const struct elf_folder *folder, const char *name, struct bytes content)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_int_equal(fwrite(content.data, 1, content.size, file), content.size);
    assert_int_equal(fclose(file), 0);
}

void elf_folder_link(const struct elf_folder *folder, const char *source, const char *options)
{
    g_autofree char *text =
        g_strconcat(".macro function name; .type \\name, @function; \\name: ; .endm\n"
                    ".macro end name; .size \\name, . - \\name; .endm\n",
                    source, "\n", NULL);
    elf_folder_write(folder, "library.s", bytes_of_text(text));
    g_autofree char *command =
        g_strdup_printf("as library.s -o library.o\n"
                        "ld -shared --eh-frame-hdr -Ttext=%#x %s library.o -o library.so",
                        ELF_TEXT, options);
    elf_folder_run(folder, command);
}

bool elf_folder_try_open(struct elf_folder *folder, const char *name, GError **error)
{
    g_clear_pointer(&folder->image, native_image_free);
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    g_autofree char *root = g_build_filename(folder->path, "root", NULL);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    assert_true(fd >= 0);
    return native_image_open(fd, path, root, &folder->image, error);
}

struct native_image *elf_folder_open(struct elf_folder *folder, const char *name)
{
    assert_true(elf_folder_try_open(folder, name, NULL));
    return folder->image;
}

void assert_native_name(struct native_image *image, uint64_t address, const char *expected)
{
    struct native_symbol symbol;
    if (!native_image_symbol(image, address, &symbol)) {
        assert_string_equal("", expected);
        return;
    }
    assert_in_range(address, symbol.start, symbol.end - 1);
    g_autofree char *name = native_image_symbol_name(image, symbol.index);
    assert_string_equal(name, expected);
}
