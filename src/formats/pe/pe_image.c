// Layouts are those of Microsoft's "PE Format" specification.
#include "formats/pe/pe_image.h"

#include "base/cursor.h"
#include "base/vector.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    HEADERS_BYTES = 4096,
    SIGNATURE_POINTER_OFFSET = 0x3c,
    PE32_PLUS = 0x20b,
    EXCEPTION_DIRECTORY_OFFSET = 136, // in a PE32+ optional header
    CLI_DIRECTORY_OFFSET = 224,
    LONGEST_READ_BYTES = 64 << 20,
};

struct section {
    uint32_t address, offset, size;
};

struct runtime_function {
    uint32_t start, end, unwind_data;
};

struct pe_image {
    VECTOR(struct section) sections;
    struct runtime_function *functions; // sorted by the format's own rule
    size_t function_count;
    uint32_t cli_header;
};

void pe_image_free(struct pe_image *image)
{
    if (!image)
        return;
    vector_deinit(&image->sections);
    g_free(image->functions);
    g_free(image);
}

static bool headers_read(struct pe_image *image, struct bytes headers, struct section *table)
{
    struct cursor in = cursor_over(headers);
    cursor_skip(&in, SIGNATURE_POINTER_OFFSET);
    uint32_t signature_offset = cursor_u32(&in);
    in = cursor_over(headers);
    cursor_skip(&in, signature_offset);
    if (!bytes_start_with(headers, bytes_of_text("MZ")) || cursor_u32(&in) != ('P' | 'E' << 8))
        return false;
    cursor_u16(&in); // the machine, which ReadyToRun mixes with a number for the OS
    uint16_t section_count = cursor_u16(&in);
    cursor_skip(&in, 12);
    uint16_t optional_size = cursor_u16(&in);
    cursor_u16(&in);

    struct cursor optional = cursor_over(cursor_slice(&in, optional_size));
    bool is_64_bit = cursor_u16(&optional) == PE32_PLUS;
    cursor_skip(&optional, EXCEPTION_DIRECTORY_OFFSET - 2);
    table->address = cursor_u32(&optional);
    table->size = cursor_u32(&optional);
    struct cursor later = optional;
    cursor_skip(&later, CLI_DIRECTORY_OFFSET - EXCEPTION_DIRECTORY_OFFSET - 8);
    image->cli_header = cursor_u32(&later);

    for (; section_count > 0 && !in.failed; section_count--) {
        struct section section;
        cursor_skip(&in, 12);
        section.address = cursor_u32(&in);
        section.size = cursor_u32(&in);
        section.offset = cursor_u32(&in);
        cursor_skip(&in, 16);
        vector_push(&image->sections, section);
        if (table->address - section.address < section.size)
            table->offset = section.offset + (table->address - section.address);
    }
    return is_64_bit && !optional.failed && !in.failed && table->offset > 0 && table->size > 0;
}

static bool functions_read(struct pe_image *image, int fd, struct section table)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || table.size > status.st_size)
        return false;
    image->functions = g_malloc(table.size);
    image->function_count = table.size / sizeof *image->functions;
    return pread(fd, image->functions, table.size, table.offset) == table.size;
}

struct pe_image *pe_image_open(int fd)
{
    uint8_t headers[HEADERS_BYTES];
    ssize_t size = pread(fd, headers, sizeof headers, 0);
    struct pe_image *image = g_new0(struct pe_image, 1);
    struct section table = {0};
    if (size > 0 && headers_read(image, (struct bytes){headers, size}, &table) &&
        functions_read(image, fd, table))
        return image;
    pe_image_free(image);
    return NULL;
}

bool pe_image_address(const struct pe_image *image, uint64_t file_offset, uint32_t *address)
{
    for (size_t i = 0; i < image->sections.count; i++) {
        const struct section *section = &image->sections.items[i];
        if (file_offset - section->offset < section->size) {
            *address = section->address + (uint32_t)(file_offset - section->offset);
            return true;
        }
    }
    return false;
}

static int compare_with_function(const void *key, const void *element)
{
    uint32_t address = *(const uint32_t *)key;
    const struct runtime_function *function = element;
    return address < function->start ? -1 : address >= function->end;
}

bool pe_image_function(const struct pe_image *image, uint32_t address, struct pe_function *function)
{
    const struct runtime_function *found =
        bsearch(&address, image->functions, image->function_count, sizeof *image->functions,
                compare_with_function);
    if (found)
        *function = (struct pe_function){found->start, found->end};
    return found != NULL;
}

bool pe_image_nth_function(const struct pe_image *image, size_t index, struct pe_function *function)
{
    if (index >= image->function_count)
        return false;
    *function = (struct pe_function){image->functions[index].start, image->functions[index].end};
    return true;
}

uint32_t pe_image_cli_header(const struct pe_image *image)
{
    return image->cli_header;
}

void pe_image_read(const struct pe_image *image, int fd, uint32_t address, size_t size,
                   byte_buffer *out)
{
    out->count = 0;
    for (size_t i = 0; i < image->sections.count && out->count == 0; i++) {
        const struct section *section = &image->sections.items[i];
        uint32_t within = address - section->address;
        if (within >= section->size || size == 0 || size > LONGEST_READ_BYTES)
            continue;
        vector_reserve(out, size);
        ssize_t count = pread(fd, out->items, MIN(size, section->size - within),
                              (off_t)section->offset + within);
        out->count = MAX(count, 0);
    }
}
