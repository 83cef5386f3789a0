#include "symbols/native_prolog.h"
#include "unit.h"

#include <glib.h>

#define DEPTH(code) native_prolog_depth((struct bytes){(const uint8_t *)(code), sizeof(code) - 1})
#define FRAME "\x55\x48\x89\xe5" // push rbp; mov rbp, rsp

static void counts_pushes_and_locals_after_the_frame_pointer(void **state G_GNUC_UNUSED)
{
    assert_int_equal(DEPTH(FRAME "\xe8"), 0);
    assert_int_equal(DEPTH(FRAME "\x41\x57\x53\x50\xe8"), 24); // r15, rbx, and rax for alignment
    assert_int_equal(DEPTH("\xf3\x0f\x1e\xfa" FRAME "\x53\x48\x83\xec\x18"), 8 + 0x18);
    // GCC's: mov edx, 1 before the frame; mov rbx, rdi and lea rdi, [rbp - 0x278] before the sub.
    assert_int_equal(DEPTH("\x55\xba\x01\0\0\0\x48\x89\xe5\x53\x48\x89\xfb"
                           "\x48\x8d\xbd\x88\xfd\xff\xff\x48\x81\xec\x78\x02\0\0"),
                     8 + 0x278);
}

static void knows_nothing_of_other_code(void **state G_GNUC_UNUSED)
{
    assert_int_equal(DEPTH(""), -1);
    assert_int_equal(DEPTH("\x53\x48\x83\xec\x18"), -1);
    assert_int_equal(DEPTH(FRAME "\x48\x81\xec\x78"), -1);
    assert_int_equal(DEPTH(FRAME "\x48\x83\xec\x80"), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_pushes_and_locals_after_the_frame_pointer),
        cmocka_unit_test(knows_nothing_of_other_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
