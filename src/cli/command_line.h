// A subcommand's options and help, from tables of parameters.
#pragma once

#include "query/query.h"

struct command_description {
    const char *name;
    const char *operands; // stands for them in help: "FILE"
    const char *summary;
    const char *details;                   // more help, or NULL
    const struct parameter *const *tables; // ends with NULL
    // The first operand ends the options, since the rest are another program's.
    bool operands_are_command;
};

struct command_line {
    VECTOR(struct argument) arguments; // in the order of the tables, then as given
    char **operands;                   // NULL if there are none
    bool has_shown_help;               // so there is nothing more to do
    struct arena arena;
};

typedef struct command_line command_line;

void command_line_deinit(struct command_line *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(command_line, command_line_deinit)

// argv[0] is the subcommand's name. Values are checked against their parameter's type.
bool command_line_parse(struct command_line *line, const struct command_description *command,
                        int argc, char **argv, GError **error);

// The parameter's last value, or NULL.
const struct argument *command_line_find(const struct command_line *line, const char *name);

// The text of its last value, or NULL.
const char *command_line_text(const struct command_line *line, const char *name);

// All its values, and then NULL. They last as long as the line.
const char *const *command_line_texts(struct command_line *line, const char *name);

// The index of the choice; 0 if the option was not given.
size_t command_line_choice(const struct command_line *line, const char *name);

struct range {
    double least, most;
};

// Gives the number times `unit`. Leaves `value` alone if the option was not given.
bool command_line_number(const struct command_line *line, const char *name, struct range range,
                         double unit, int64_t *value, GError **error);
