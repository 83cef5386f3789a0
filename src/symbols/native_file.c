#include "symbols/native_file.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>

enum {
    NAME_LIMIT_BYTES = 64 << 10
};

static char *build_id_read(Elf *elf)
{
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    if (size <= 0)
        return NULL;
    GString *hex = g_string_new(NULL);
    for (ssize_t i = 0; i < size; i++)
        g_string_append_printf(hex, "%02x", ((const uint8_t *)id)[i]);
    return g_string_free(hex, false);
}

static bool file_begin(struct native_file *file, const char *path, GError **error)
{
    if (fstat(file->fd, &file->opened) != 0)
        return fail_errno(error, "cannot read %s", path);
    if (!S_ISREG(file->opened.st_mode))
        return fail_with(error, "%s is not a regular file", path);

    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
    GElf_Ehdr header;
    if (!file->elf || !gelf_getehdr(file->elf, &header))
        return fail_with(error, "%s is not an ELF file, or is damaged", path);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
        header.e_machine != EM_X86_64 || (header.e_type != ET_EXEC && header.e_type != ET_DYN))
        return fail_with(error, "%s is not an x86-64 program or library", path);

    file->build_id = build_id_read(file->elf);
    return true;
}

bool native_file_open(int fd, const char *path, struct native_file **file, GError **error)
{
    struct native_file *opened = g_new0(struct native_file, 1);
    opened->fd = fd;
    if (!file_begin(opened, path, error)) {
        native_file_free(opened);
        return false;
    }
    *file = opened;
    return true;
}

void native_file_free(struct native_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    close(file->fd);
    g_free(file->build_id);
    g_free(file);
}

// The status time is no guide: it also moves when the file is renamed or unlinked.
bool native_file_is_unchanged(const struct native_file *file)
{
    struct stat now;
    return fstat(file->fd, &now) == 0 && now.st_size == file->opened.st_size &&
           now.st_mtim.tv_sec == file->opened.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == file->opened.st_mtim.tv_nsec;
}

GElf_Shdr native_file_section_at(const struct native_file *file, size_t index)
{
    GElf_Shdr header;
    return gelf_getshdr(elf_getscn(file->elf, index), &header) ? header : (GElf_Shdr){0};
}

GElf_Shdr native_file_section(const struct native_file *file, const char *name)
{
    size_t count = 0, names = 0;
    if (elf_getshdrnum(file->elf, &count) != 0 || elf_getshdrstrndx(file->elf, &names) != 0)
        return (GElf_Shdr){0};
    for (size_t index = 1; index < count; index++) {
        GElf_Shdr header = native_file_section_at(file, index);
        if (g_strcmp0(elf_strptr(file->elf, names, header.sh_name), name) == 0)
            return header;
    }
    return (GElf_Shdr){0};
}

bool native_file_read(const struct native_file *file, const GElf_Shdr *section, uint64_t offset,
                      void *out, size_t size)
{
    if (section->sh_type == SHT_NOBITS || section->sh_flags & SHF_COMPRESSED ||
        offset > section->sh_size || size > section->sh_size - offset)
        return false;
    return pread(file->fd, out, size, (off_t)(section->sh_offset + offset)) == (ssize_t)size;
}

size_t native_file_read_items(const struct native_file *file, const GElf_Shdr *section,
                              uint64_t first, size_t item_size, void *out, size_t out_size)
{
    uint64_t total = section->sh_size / item_size;
    if (first >= total)
        return 0;
    size_t count = MIN(total - first, out_size / item_size);
    return native_file_read(file, section, first * item_size, out, count * item_size) ? count : 0;
}

char *native_file_read_name(const struct native_file *file, const GElf_Shdr *strings,
                            uint64_t offset)
{
    if (strings->sh_type != SHT_STRTAB)
        return NULL;
    char text[NAME_LIMIT_BYTES];
    for (size_t wanted = 256; wanted <= sizeof text; wanted *= 4) {
        size_t size = native_file_read_items(file, strings, offset, 1, text, wanted);
        if (memchr(text, '\0', size)) {
            size_t length = strcspn(text, "@");
            return length > 0 ? g_strndup(text, length) : NULL;
        }
    }
    return NULL;
}
