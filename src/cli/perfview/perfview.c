#include "cli/perfview/perfview.h"

#include "cli/closed_streams.h"
#include "cli/commands.h"
#include "cli/perfview/listings.h"
#include "cli/perfview/reports.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static void translation_tell(const struct translation *translation)
{
    g_autoptr(GString) line = g_string_new("perfglass");
    for (const char *const *word = translation->words.items; *word; word++) {
        const char *harmless = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_";
        bool is_plain = **word && (*word)[strspn(*word, harmless)] == '\0';
        g_autofree char *quoted = is_plain ? NULL : g_shell_quote(*word);
        g_string_append_printf(line, " %s", quoted ?: *word);
    }
    if (translation->is_reworded)
        report_message("%s: %s",
                       translation->line.verb.action == ACTION_RUN_IT ? "same as" : "based on",
                       line->str);
    for (size_t i = 0; i < translation->notes.count; i++)
        report_message("%s", translation->notes.items[i]);
}

// Sends our messages to the file. Gives a descriptor of where they went before, or -1 on failure.
static int log_begin(const char *path, bool starts_command, GError **error)
{
    closed_streams_reserve();
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0) {
        error_set_from_errno(error, "cannot create the /LogFile %s", path);
        return -1;
    }
    int earlier_fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    if (starts_command) { // which keeps the descriptor for its own errors
        stderr = fdopen(fd, "a");
        setvbuf(stderr, NULL, _IONBF, 0);
    } else {
        dup2(fd, STDERR_FILENO);
        close(fd);
    }
    return earlier_fd;
}

static int translation_act(const struct translation *translation, int (*run)(int argc, char **argv))
{
    translation_tell(translation);
    // A parser of options may reorder its array.
    g_autofree char **argv =
        g_memdup2(translation->words.items, translation->words.count * sizeof *argv);
    int argc = (int)translation->words.count - 1;
    switch (translation->line.verb.action) {
    case ACTION_RUN_IT:
        return run(argc, argv);
    case ACTION_HELP:
        perfview_help_print();
        return EXIT_DONE;
    case ACTION_LIST_COUNTERS:
        cpu_counters_print();
        return EXIT_DONE;
    default:
        return report_command(translation, argc, argv);
    }
}

int perfview_dispatch(char **words, bool (*is_command)(const char *name),
                      int (*run)(int argc, char **argv))
{
    struct surroundings surroundings = {is_command, is_file};
    g_auto(translation) made = {0};
    g_autoptr(GError) error = NULL;
    if (!translation_make(&made, (const char *const *)words, &surroundings, &error))
        return report_error(error);
    const char *log = typed_line_text(&made.line, "LogFile");
    if (!log)
        return translation_act(&made, run);
    pid_t pid = getpid();
    bool starts_command = made.line.verb.kind == KIND_RUN;
    int earlier_fd = log_begin(log, starts_command, &error);
    if (earlier_fd < 0)
        return report_error(error);
    int status = translation_act(&made, run);
    if (getpid() != pid) // the recorder that `start` left behind, which has closed the descriptor
        return status;
    if (status != EXIT_DONE && !starts_command) {
        dup2(earlier_fd, STDERR_FILENO);
        report_message("the command failed; %s says why", log);
    }
    close(earlier_fd);
    return status;
}
