// The bytes are laid out from ipc-protocol.md in dotnet/diagnostics.
#include "formats/diagnostics_ipc/ipc.h"
#include "unit.h"

#define MAGIC "DOTNET_IPC_V1\0"
#define PROVIDERS                                                                                  \
    "\2\0\0\0"                                                                                     \
    "\x18\0\0\0\0\0\0\x80"                                                                         \
    "\4\0\0\0"                                                                                     \
    "\2\0\0\0P\0\0\0"                                                                              \
    "\0\0\0\0"                                                                                     \
    "\0\0\0\0\0\0\0\0"                                                                             \
    "\5\0\0\0"                                                                                     \
    "\2\0\0\0Q\0\0\0"                                                                              \
    "\4\0\0\0k\0=\0v\0\0\0"

static void assert_wrote(byte_buffer *out, struct bytes expected)
{
    assert_int_equal(out->count, expected.size);
    assert_memory_equal(out->items, expected.data, expected.size);
    buffer_deinit(out);
}

static void commands_have_the_documented_layout(void **state G_GNUC_UNUSED)
{
    const struct ipc_provider providers[] = {{"P", 0x8000000000000018, 4}, {"Q", 0, 5, "k=v"}};
    const struct ipc_session session = {256, 0x0139, true, providers, 2};
    byte_buffer out = {0};
    ipc_start_session_write(&out, &session, true);
    assert_wrote(&out, LITERAL(MAGIC "\x59\0\2\3\0\0\0\1\0\0\1\0\0\0\1" PROVIDERS));
    ipc_start_session_write(&out, &session, false);
    assert_wrote(&out,
                 LITERAL(MAGIC "\x61\0\2\5\0\0\0\1\0\0\1\0\0\0\x39\1\0\0\0\0\0\0\1" PROVIDERS));
    ipc_stop_session_write(&out, 0x0102030405060708);
    assert_wrote(&out, LITERAL(MAGIC "\x1c\0\2\1\0\0\10\7\6\5\4\3\2\1"));
    ipc_resume_write(&out);
    assert_wrote(&out, LITERAL(MAGIC "\x14\0\4\1\0\0"));
}

static void a_reply_gives_a_session_or_an_error(void **state G_GNUC_UNUSED)
{
    uint64_t value;
    struct bytes ok = LITERAL(MAGIC "\x1c\0\xff\0\0\0\10\7\6\5\4\3\2\1");
    assert_int_equal(ipc_reply_size((struct bytes){ok.data, IPC_HEADER_BYTES}), ok.size);
    assert_true(ipc_reply_read(ok, &value));
    assert_int_equal(value, 0x0102030405060708);
    assert_false(ipc_reply_read(LITERAL(MAGIC "\x18\0\xff\xff\0\0\x85\x13\x13\x80"), &value));
    assert_int_equal(value, 0x80131385);
    assert_false(ipc_reply_read(LITERAL("DOTNET_IPC_V2\0\x14\0\xff\0\0\0"), &value));
    for (ok.size = 0; ok.size < IPC_HEADER_BYTES; ok.size++)
        assert_false(ipc_reply_read(ok, &value));
    assert_int_equal(ipc_reply_size(LITERAL(MAGIC "\3\0\xff\0\0\0")), IPC_HEADER_BYTES);
}

static void a_dump_keeps_its_path_as_text_and_may_explain_a_failure(void **state G_GNUC_UNUSED)
{
    byte_buffer out = {0};
    ipc_dump_write(&out, "%p", 2, false);
    assert_wrote(&out, LITERAL(MAGIC "\x28\0\1\3\0\0\4\0\0\0%\0%\0p\0\0\0\2\0\0\0\0\0\0\0"));
    struct bytes reply = LITERAL(MAGIC "\x22\0\xff\xff\0\0\5\x40\0\x80\3\0\0\0n\0o\0\0\0");
    assert_true(bytes_equal(ipc_dump_error_text(reply), LITERAL("n\0o\0")));
    for (reply.size -= 3; reply.size > 0; reply.size--)
        assert_int_equal(ipc_dump_error_text(reply).size, 0);
}

static void an_advertisement_gives_its_cookie(void **state G_GNUC_UNUSED)
{
    uint8_t cookie[IPC_COOKIE_BYTES];
    assert_true(ipc_advertisement_read(LITERAL("ADVR_V1\0the-cookie-bytespid-pid-\0\0"), cookie));
    assert_memory_equal(cookie, "the-cookie-bytes", sizeof cookie);
    assert_false(ipc_advertisement_read(LITERAL("ADVR_V2\0the-cookie-bytespid-pid-\0\0"), cookie));
    assert_false(ipc_advertisement_read(LITERAL("ADVR_V1\0the-cookie"), cookie));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_have_the_documented_layout),
        cmocka_unit_test(a_reply_gives_a_session_or_an_error),
        cmocka_unit_test(a_dump_keeps_its_path_as_text_and_may_explain_a_failure),
        cmocka_unit_test(an_advertisement_gives_its_cookie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
