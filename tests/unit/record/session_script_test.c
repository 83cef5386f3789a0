#include "record/runtime/session_script.h"
#include "unit.h"

static const struct ipc_provider provider = {"Any"};

// Names, events, throws, and activity ids for requests.
static const struct session_plan plan = {
    .sessions = {{1, 8, false, &provider, 1},
                 {1, 0, true, &provider, 1},
                 {1, 0, true, &provider, 1},
                 {1, 0, false, &provider, 1}},
    .session_count = 4,
    .is_last_for_requests = true,
};

// A runtime that keeps count of its sessions.
struct runtime {
    struct session_script script;
    bool is_old, is_running[SESSION_SLOTS];
    GString *log;
};

// False if no command was due.
static bool command_answer(struct runtime *runtime, bool refuses)
{
    struct session_script *script = &runtime->script;
    g_auto(byte_buffer) message = {0};
    enum runtime_command command = session_script_next(script, &message);
    if (command == COMMAND_NONE)
        return false;
    assert_int_equal(session_script_next(script, &message), COMMAND_NONE);
    size_t session = script->subject;
    uint64_t id = 0x100 + session;
    refuses = command == COMMAND_START && (refuses || (runtime->is_old && !script->is_basic));
    if (command == COMMAND_STOP)
        assert_memory_equal(message.items + IPC_HEADER_BYTES, &id, sizeof id);
    if (command == COMMAND_RESUME) {
        g_string_append(runtime->log, " resume");
    } else if (!refuses) {
        assert_int_equal(runtime->is_running[session], command == COMMAND_STOP);
        runtime->is_running[session] = command == COMMAND_START;
        g_string_append_printf(runtime->log, " %c%c", command == COMMAND_START ? '+' : '-',
                               session == SESSION_BRIEF ? 'b' : (char)('0' + session));
    }

    g_auto(byte_buffer) reply = {0};
    buffer_put(&reply, (struct bytes){message.items, IPC_HEADER_BYTES - 4});
    buffer_put_unsigned(&reply, refuses ? 0xffff : 0x00ff, 4);
    buffer_put(&reply, BYTES_OF(id));
    enum reply_outcome outcome =
        session_script_take_reply(script, buffer_bytes(&reply), &(uint32_t){0});
    assert_int_equal(outcome == REPLY_STARTED, command == COMMAND_START && !refuses);
    if (command == COMMAND_STOP)
        session_script_note_end(script, session);
    return true;
}

static void assert_commands(struct runtime *runtime, const char *expected)
{
    g_autoptr(GString) log = runtime->log = g_string_new(NULL);
    while (command_answer(runtime, false))
        assert_true(log->len < 100);
    assert_string_equal(log->str, expected);
    assert_true(session_script_is_idle(&runtime->script));
    runtime->log = NULL;
}

static void a_starting_runtime_is_resumed_once_it_is_recorded(void **state G_GNUC_UNUSED)
{
    struct runtime runtime = {{&plan}, .is_old = true};
    assert_commands(&runtime, " +0 +1 +2 resume");
    runtime.script.wants_requests = true;
    assert_commands(&runtime, " +3");
    runtime.script.is_stopping = true;
    assert_commands(&runtime, " -2 -1 -3 -0");
    assert_commands(&(struct runtime){0}, " resume");
}

static void brief_sessions_lie_between_names_and_other_events(void **state G_GNUC_UNUSED)
{
    struct runtime runtime = {{&plan, true, .wants_requests = true, .wanted = {true, true}}};
    assert_commands(&runtime, " +0 +b -b +3 +1 +2");
    runtime.script.is_stopping = runtime.script.wanted.look = true;
    assert_commands(&runtime, " -2 -1 -3 +b -b -0");

    // Samples need their names however short the recording.
    runtime = (struct runtime){{&plan, true, .is_stopping = true, .wanted.rundown = true}};
    assert_commands(&runtime, " +0 +b -b -0");
}

static void no_session_outlasts_a_stop_at_any_moment(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) log = g_string_new(NULL);
        struct runtime runtime = {
            {&plan, g_rand_boolean(random)}, g_rand_boolean(random), .log = log};
        struct session_script *script = &runtime.script;
        script->wanted = (struct brief_wish){g_rand_boolean(random), g_rand_boolean(random)};
        for (int left = g_rand_int_range(random, 0, 10); left > 0; left--) {
            script->wants_requests |= g_rand_int_range(random, 0, 5) == 0;
            command_answer(&runtime, g_rand_int_range(random, 0, 5) == 0);
        }
        script->is_stopping = true;
        script->wanted.look |= g_rand_boolean(random);
        for (int count = 0; command_answer(&runtime, g_rand_int_range(random, 0, 5) == 0); count++)
            assert_true(count < 20);
        assert_true(script->is_resumed && session_script_is_idle(script));
        for (size_t session = 0; session < SESSION_SLOTS; session++)
            assert_false(runtime.is_running[session]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_starting_runtime_is_resumed_once_it_is_recorded),
        cmocka_unit_test(brief_sessions_lie_between_names_and_other_events),
        cmocka_unit_test(no_session_outlasts_a_stop_at_any_moment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
