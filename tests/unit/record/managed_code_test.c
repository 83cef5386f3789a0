#include "record/clock.h"
#include "record/target/managed_code.h"
#include "unit.h"

enum {
    START = 0x1000,
    SIZE = 0x40
};

enum happening {
    LOAD,
    UNLOAD,
    LIST
};

static void tell(struct managed_code *code, enum happening what, uint64_t id, int64_t time_ns)
{
    struct clr_method_fields fields = {
        .MethodID.number = id, .MethodStartAddress.number = START, .MethodSize.number = SIZE};
    struct nettrace_delivery event = {{time_ns, .payload = BYTES_OF(id)},
                                      &(struct nettrace_metadata){0}};
    if (what == LOAD)
        managed_code_add_method(code, &fields, &event);
    else if (what == UNLOAD)
        managed_code_remove_method(code, &fields, time_ns);
    else
        managed_code_list_method(code, &fields, &event, false);
}

// Method 1 is there before we come, and at each later time one leaves or the next arrives. The
// rundown lists the one at its own time, and is read at any point among the other events.
static void a_rundown_may_be_read_early_or_late(void **state G_GNUC_UNUSED)
{
    for (int events = 0; events <= 4; events++) {
        for (int listed_at = 0; listed_at <= events; listed_at += 2) {
            for (int read_at = 0; read_at <= events; read_at++) {
                struct managed_code code = {.is_awaited = true};
                managed_code_init(&code, 0);
                for (int step = 0; step <= events; step++) {
                    if (step > 0)
                        tell(&code, step % 2 ? UNLOAD : LOAD, 1 + step / 2, 10 * (int64_t)step);
                    if (step == read_at)
                        tell(&code, LIST, 1 + listed_at / 2, 10 * (int64_t)listed_at + 5);
                }
                const struct live_method *found = managed_code_method(&code, START);
                assert_int_equal(found ? found->id : 0, events % 2 ? 0 : 1 + events / 2);
                managed_code_deinit(&code);
            }
        }
    }
}

static void a_rundown_names_what_was_written_without_a_name(void **state G_GNUC_UNUSED)
{
    struct managed_code code = {.is_awaited = true, .complete_from_ns = 5, .complete_until_ns = 50};
    managed_code_init(&code, 0);
    managed_code_miss(&code, START + SIZE - 1);
    managed_code_miss(&code, START + SIZE);
    tell(&code, LIST, 1, 10);
    assert_false(managed_code_is_complete(&code, 20));

    g_auto(byte_buffer) named = {0};
    managed_code_end_rundown(&code, &named);
    uint64_t expected = START + SIZE - 1;
    assert_true(bytes_equal(buffer_bytes(&named), BYTES_OF(expected)));
    assert_true(managed_code_is_complete(&code, 20));
    assert_false(managed_code_is_complete(&code, 4));
    managed_code_deinit(&code);
}

static void unloaded_modules_and_their_methods_linger_but_do_not_pile_up(void **state G_GNUC_UNUSED)
{
    struct managed_code code = {0};
    managed_code_init(&code, 0);
    for (int64_t id = 1; id < 100; id++) {
        struct nettrace_delivery event = {{id * NS_PER_SECOND}, &(struct nettrace_metadata){0}};
        managed_code_add_module(&code, id, &event);
        struct clr_method_fields method = {.ModuleID.number = id,
                                           .MethodStartAddress.number = id * START,
                                           .MethodSize.number = SIZE};
        managed_code_add_method(&code, &method, &event);
        managed_code_remove_module(&code, id, event.event.ticks + 1);
        assert_non_null(managed_code_module(&code, id));
        assert_non_null(managed_code_method(&code, id * START));
    }
    assert_true(g_hash_table_size(code.modules) <= 5 && g_tree_nnodes(code.methods) <= 5);
    managed_code_deinit(&code);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rundown_may_be_read_early_or_late),
        cmocka_unit_test(a_rundown_names_what_was_written_without_a_name),
        cmocka_unit_test(unloaded_modules_and_their_methods_linger_but_do_not_pile_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
