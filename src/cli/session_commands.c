// `perfglass stop`, `abort`, `mark` and `sessions`: steer the recorders that this user has running.
#include "cli/background.h"
#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/output_format.h"
#include "record/control/control_client.h"
#include "record/control/control_server.h"

static const struct parameter session_parameters[] = {
    {"session", PARAMETER_TEXT, "NAME", "Which recording; 'perfglass sessions' lists them"},
    {NULL},
};

static const struct parameter *const session_tables[] = {session_parameters, NULL};

struct steering {
    struct command_line line;
    struct control_folder folder;
    const char *session; // as given, or NULL
    int status;
};

static int steering_run(const struct command_description *description,
                        bool (*run)(struct steering *steering, GError **error), int argc,
                        char **argv)
{
    g_autoptr(GError) error = NULL;
    struct steering steering = {0};
    bool is_done = command_line_parse(&steering.line, description, argc, argv, &error);
    if (is_done && !steering.line.has_shown_help) {
        steering.session = command_line_text(&steering.line, "session");
        is_done =
            (description->operands || !steering.line.operands ||
             fail_usage(&error, "%s takes only options%s; see 'perfglass %s --help'",
                        description->name,
                        description->tables == session_tables ? ", such as --session NAME" : "",
                        description->name)) &&
            (!steering.session || session_name_check(steering.session, &error)) &&
            control_folder_open(&steering.folder, &error) && run(&steering, &error);
    }
    control_folder_deinit(&steering.folder);
    command_line_deinit(&steering.line);
    return is_done ? steering.status : report_error(error);
}

static bool fail_for_none(const struct steering *steering, GError **error)
{
    g_auto(GStrv) running = control_running_sessions(&steering->folder);
    g_autofree char *names = g_strjoinv(", ", running);
    if (!running[0])
        return fail_with(error, "you have no recording running; 'perfglass start' begins one");
    if (steering->session)
        return fail_with(error, "no session is named %s; there is %s", steering->session, names);
    return fail_with(error, "say which recording with --session: %s", names);
}

// The session that `start` began, or else the only one that is not a command's.
static char *session_assume(const struct control_folder *folder)
{
    g_auto(GStrv) running = control_running_sessions(folder);
    const char *only = NULL;
    unsigned count = 0;
    for (char **name = running; *name; name++) {
        if (!g_str_has_prefix(*name, RUN_SESSION_PREFIX)) {
            only = *name;
            count++;
        }
    }
    bool has_default = background_fate(folder, DEFAULT_SESSION) ||
                       g_strv_contains((const char *const *)running, DEFAULT_SESSION);
    return g_strdup(count == 1 && !has_default ? only : DEFAULT_SESSION);
}

static bool session_end(struct steering *steering, enum control_word word, GError **error)
{
    const struct control_folder *folder = &steering->folder;
    g_autofree char *name =
        steering->session ? g_strdup(steering->session) : session_assume(folder);
    struct control_answer answer;
    if (!control_ask(folder, name, word, NULL, &answer, error))
        return false;
    if (answer.awaits_us)
        return true;
    const struct control_message *message = &answer.message;
    bool was_running = message->word != CONTROL_NONE;
    const struct background_fate *fate = background_fate(folder, name);
    if (!was_running && !fate)
        return fail_for_none(steering, error);
    if (word == CONTROL_ABORT && (*message->path || !was_running))
        report_message("it is too late to abort: a file that was finished is kept");
    if (!was_running)
        report_message("the session %s had already ended; its recorder said:", name);
    if (fate) {
        background_log_take(folder, name, fate);
        steering->status = fate->is_failure ? EXIT_FAILED : EXIT_DONE;
        return !fate->is_kill ||
               fail_with(error, "the recorder was killed; its file has what it wrote until then");
    }
    if (message->word == CONTROL_FAILED)
        return fail_with(error, "%s", message->text);
    if (*message->path)
        report_message("%s is ready", message->path);
    else
        report_message("the session %s has ended, and left no file", name);
    return true;
}

static bool stop(struct steering *steering, GError **error)
{
    return session_end(steering, CONTROL_STOP, error);
}

static bool abandon(struct steering *steering, GError **error)
{
    return session_end(steering, CONTROL_ABORT, error);
}

#define WHICH_SESSION                                                                              \
    "Without --session, it is the one that 'perfglass start' began, or else the only\n'perfglass " \
    "collect'."

int stop_command(int argc, char **argv)
{
    static const struct command_description description = {
        "stop", NULL, "End a recording, and wait until its file is ready", WHICH_SESSION,
        session_tables};
    return steering_run(&description, stop, argc, argv);
}

int abort_command(int argc, char **argv)
{
    static const struct command_description description = {
        "abort", NULL, "End a recording, and remove its file", WHICH_SESSION, session_tables};
    return steering_run(&description, abandon, argc, argv);
}

static bool mark(struct steering *steering, GError **error)
{
    g_autofree char *text =
        steering->line.operands ? g_strjoinv(" ", steering->line.operands) : g_strdup("Mark");
    if (strlen(text) >= CONTROL_TEXT_BYTES)
        return fail_usage(error, "a mark has at most %d bytes", CONTROL_TEXT_BYTES - 1);
    g_auto(GStrv) running = control_running_sessions(&steering->folder);
    const char *const *names = steering->session ? (const char *const[]){steering->session, NULL}
                                                 : (const char *const *)running;
    g_autoptr(GError) failure = NULL;
    bool is_marked = false;
    for (const char *const *name = names; *name; name++) {
        struct control_answer answer;
        if (failure) // one recorder's trouble must not cost the others their mark
            report_message("%s", failure->message);
        g_clear_error(&failure);
        if (control_ask(&steering->folder, *name, CONTROL_MARK, text, &answer, &failure) &&
            answer.message.word == CONTROL_FAILED)
            error_set(&failure, ERROR_FAILED, "the session %s is not recording now: it is %s",
                      *name, answer.message.text);
        is_marked |= answer.message.word == CONTROL_DONE;
    }
    if (failure && is_marked)
        report_message("%s", failure->message);
    return is_marked ||
           (failure ? fail_with(error, "%s", failure->message) : fail_for_none(steering, error));
}

int mark_command(int argc, char **argv)
{
    static const struct command_description description = {
        "mark", "[TEXT...]", "Label this moment on the timeline of a recording",
        "Without --session, every recording that you have running gets the mark.", session_tables};
    return steering_run(&description, mark, argc, argv);
}

static void ended_rows_add(struct result *result, const struct control_folder *folder,
                           const char *const *running)
{
    g_auto(GStrv) names = background_sessions(folder);
    for (char **name = names; *name; name++) {
        const struct background_fate *fate = background_fate(folder, *name);
        if (!fate || g_strv_contains(running, *name))
            continue;
        g_autofree char *status = g_strdup_printf("%s; 'perfglass stop' tells more", fate->words);
        result_copy_row(result, (const struct value[]){text_value(*name), UNDEFINED, UNDEFINED,
                                                       text_value(status)});
    }
}

static bool sessions_print(struct steering *steering, GError **error)
{
    static const struct column columns[] = {
        {"name", "Session", COLUMN_TEXT},
        {"pid", "Recorder", COLUMN_ID, 1},
        {"file", "File", COLUMN_TEXT, 2},
        {"status", "Status", COLUMN_TEXT},
    };
    g_autoptr(result) result = result_new();
    result->title = "Recordings";
    result_add_columns(result, columns, G_N_ELEMENTS(columns));
    result->main_column = result_column(result, "status");
    g_auto(GStrv) running = control_running_sessions(&steering->folder);
    for (char **name = running; *name; name++) {
        struct control_answer answer;
        g_autoptr(GError) silence = NULL;
        control_ask(&steering->folder, *name, CONTROL_STATUS, NULL, &answer, &silence);
        const char *path = answer.message.path;
        if (silence || answer.message.word != CONTROL_NONE)
            result_copy_row(result,
                            (const struct value[]){
                                text_value(*name), integer_value(answer.pid),
                                *path ? text_value(path) : UNDEFINED,
                                text_value(silence ? silence->message : answer.message.text)});
    }
    result_add_fact(result, "count", "Running", COLUMN_COUNT, integer_value(result->row_count));
    ended_rows_add(result, &steering->folder, (const char *const *)running);
    return print_result(result, g_get_host_name(), command_line_choice(&steering->line, "format"),
                        stdout, error);
}

int sessions_command(int argc, char **argv)
{
    static const struct parameter *const tables[] = {format_parameters, NULL};
    static const struct command_description description = {
        "sessions", NULL, "List the recordings that you have running", NULL, tables};
    return steering_run(&description, sessions_print, argc, argv);
}
