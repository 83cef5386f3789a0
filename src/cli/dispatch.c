#include "cli/dispatch.h"

#include "cli/commands.h"
#include "cli/perfview/perfview.h"

#include <errno.h>

// The commands that are not views. Every view of the query layer is a command too.
static const struct command {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "Record a command and its children", run_command},
    {"collect", "Record what is already running", collect_command},
    {"start", "The same, in the background", start_command},
    {"stop", "End a recording", stop_command},
    {"abort", "End a recording, and remove its file", abort_command},
    {"mark", "Label this moment in a recording", mark_command},
    {"sessions", "List the recordings that are running", sessions_command},
    {"ps", "List the .NET processes", ps_command},
    {"snapshot", "Save the heap of a running .NET process", snapshot_command},
    {"force-gc", "Have a running .NET process collect its whole heap", force_gc_command},
    {"dump", "Save a core file of a running .NET process", dump_command},
#ifdef PERFGLASS_VIEWER
    {"view", "Explore traces in a browser", viewer_command},
#endif
    {NULL},
};

static void print_help(FILE *out)
{
    fputs("Usage: perfglass COMMAND [OPTION...]\n"
          "       perfglass --version\n\n"
          "Records .NET and native programs, and shows where their time goes.\n\n"
          "Commands:\n",
          out);
    for (const struct command *command = commands; command->name; command++)
        fprintf(out, "  %-8s %s\n", command->name, command->summary);
    for (const struct view *const *view = views; *view; view++)
        fprintf(out, "  %-8s %s\n", (*view)->name, (*view)->summary);
    fputs("\nTo begin:\n"
          "  perfglass run -o trace.nettrace -- dotnet app.dll\n"
          "  perfglass stacks trace.nettrace --preset my-code\n\n"
          "'perfglass COMMAND --help' lists a command's options.\n"
          "PerfView's command lines work too; \"perfglass '/?'\" lists their words.\n",
          out);
}

static const struct command *command_find(const char *name)
{
    for (const struct command *command = commands; command->name; command++) {
        if (strcmp(command->name, name) == 0)
            return command;
    }
    return NULL;
}

static bool is_command(const char *name)
{
    return command_find(name) || view_find(name);
}

static int run_subcommand(int argc, char **argv)
{
    const struct command *found = command_find(argv[0]);
    if (found)
        return found->run(argc, argv);
    const struct view *view = view_find(argv[0]);
    if (view)
        return view_command(view, argc, argv);
    g_autoptr(GString) names = g_string_new(commands[0].name);
    for (const struct command *command = commands + 1; command->name; command++)
        g_string_append_printf(names, ", %s", command->name);
    for (const struct view *const *each = views; *each; each++)
        g_string_append_printf(names, ", %s", (*each)->name);
    report_message("'%s' is not a command; there are %s", argv[0], names->str);
    return EXIT_USAGE;
}

static int run_arguments(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("perfglass " PERFGLASS_VERSION);
        return EXIT_DONE;
    }
    if (!g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, argv[1]))
        return perfview_dispatch(argv + 1, is_command, run_subcommand);
    if (argc > 2)
        return run_subcommand(2, (char *[]){argv[2], "--help", NULL});
    print_help(stdout);
    return EXIT_DONE;
}

int dispatch(int argc, char **argv)
{
    // GLib sets up its number parser at the first use. If threads race for that, a futex leaves
    // errno set, and g_ascii_string_to_unsigned then refuses a good number.
    g_ascii_strtoull("0", NULL, 10);
    int status = run_arguments(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        report_message("cannot write the output: %s", g_strerror(errno));
        return EXIT_FAILED;
    }
    return status;
}
