// The subcommands, and what they share. Each gives the process's exit status.
#pragma once

#include "query/query.h"

#include <stdio.h>

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
};

// argv[0] is the subcommand's name.
int run_command(int argc, char **argv);
int collect_command(int argc, char **argv);
int start_command(int argc, char **argv);
int stop_command(int argc, char **argv);
int abort_command(int argc, char **argv);
int mark_command(int argc, char **argv);
int sessions_command(int argc, char **argv);
int ps_command(int argc, char **argv);
int snapshot_command(int argc, char **argv);
int force_gc_command(int argc, char **argv);
int dump_command(int argc, char **argv);
int viewer_command(int argc, char **argv);
int view_command(const struct view *view, int argc, char **argv);

// Prints "perfglass: " and the message to stderr, as one line that is safe for a terminal.
void report_message(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Prints the error as a message, and gives its exit status. GOption's errors are wrong usage.
int report_error(const GError *error);

// A file's path as one word of a command to type. The caller frees it.
char *path_as_word(const char *path);

// Prints a view of a trace as text, with its first `count` rows.
bool print_top_rows(const char *view, const char *path, unsigned count, FILE *out, GError **error);
