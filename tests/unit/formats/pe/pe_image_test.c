// The image is laid out from Microsoft's "PE Format" specification.
#include "builders/trace_builder.h"
#include "formats/pe/pe_image.h"
#include "unit.h"

#include <unistd.h>

enum {
    SIGNATURE = 0x80,
    OPTIONAL_HEADER = SIGNATURE + 24,
    EXCEPTION_DIRECTORY = OPTIONAL_HEADER + 112 + 3 * 8,
    SECTIONS = OPTIONAL_HEADER + 240,
    FUNCTIONS = 0x410,
    FILE_BYTES = FUNCTIONS + 3 * 12,
};

// In 32-bit words. Code is at 0x1000 from offset 0x200, and data at 0x3000 from offset 0x400.
static const uint32_t IMAGE[FILE_BYTES / 4] = {
    'M' | 'Z' << 8,
    [0x3c / 4] = SIGNATURE,
    [SIGNATURE / 4] = 'P' | 'E' << 8,
    0xfd1d | 2 << 16,
    [SIGNATURE / 4 + 5] = 240,
    [OPTIONAL_HEADER / 4] = 0x20b,
    [EXCEPTION_DIRECTORY / 4] = 0x3010,
    3 * 12,
    [SECTIONS / 4 + 2] = 0x200,
    0x1000,
    0x200,
    0x200,
    [SECTIONS / 4 + 12] = 0x200,
    0x3000,
    0x200,
    0x400,
    [FUNCTIONS / 4] = 0x1000,
    0x1010,
    0,
    0x1010,
    0x1031,
    0,
    0x1040,
    0x1200,
    0,
};

static struct pe_image *opened(const uint32_t *words, size_t size)
{
    int fd;
    g_free(memory_file((struct bytes){(const uint8_t *)words, size}, &fd));
    struct pe_image *image = pe_image_open(fd);
    close(fd);
    return image;
}

static void offsets_lead_to_addresses_and_those_to_functions(void **state G_GNUC_UNUSED)
{
    struct pe_image *image = opened(IMAGE, sizeof IMAGE);
    assert_non_null(image);
    uint32_t address;
    assert_true(pe_image_address(image, 0x3ff, &address) && address == 0x11ff);
    assert_true(pe_image_address(image, 0x400, &address) && address == 0x3000);
    assert_false(pe_image_address(image, 0x1ff, &address));
    assert_false(pe_image_address(image, 0x100000200, &address));

    static const uint32_t cases[][3] = {
        {0xfff},  {0x1000, 0x1000, 0x1010}, {0x1010, 0x1010, 0x1031},
        {0x1031}, {0x11ff, 0x1040, 0x1200}, {0x1200}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct pe_function function = {0};
        assert_int_equal(pe_image_function(image, cases[i][0], &function), cases[i][1] != 0);
        assert_true(function.start == cases[i][1] && function.end == cases[i][2]);
    }
    pe_image_free(image);
}

static void cut_and_foreign_files_are_refused(void **state G_GNUC_UNUSED)
{
    for (size_t size = 0; size < sizeof IMAGE; size++)
        assert_null(opened(IMAGE, size));
    static const uint32_t changes[][2] = {
        {0, 0x464c457f},
        {0x3c, UINT32_MAX},
        {SIGNATURE, 0},
        {SIGNATURE + 4, UINT32_MAX},
        {OPTIONAL_HEADER, 0x10b},
        {EXCEPTION_DIRECTORY, 0x2000},
        {EXCEPTION_DIRECTORY + 4, 0},
        {EXCEPTION_DIRECTORY + 4, UINT32_MAX},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autofree uint32_t *words = g_memdup2(IMAGE, sizeof IMAGE);
        words[changes[i][0] / 4] = changes[i][1];
        assert_null(opened(words, sizeof IMAGE));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offsets_lead_to_addresses_and_those_to_functions),
        cmocka_unit_test(cut_and_foreign_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
