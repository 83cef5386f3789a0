// The last column of a table, which takes the room that is left: names shortened so that no two
// look the same and, in a tree, the lines that join them; or a list of numbers, drawn as bars.
//
// An only child is not indented, so a tree is as wide as its forks are deep, not its stacks.
#pragma once

#include "cli/terminal.h"

struct main_cell {
    const char *guide; // the tree's lines
    const char *text;
    const char *suffix; // about hidden children
};

struct main_column {
    struct main_cell *cells; // by row
    bool hides_branches;
    struct arena arena;
};

void main_column_init(struct main_column *column, const struct result *result, size_t width);
void main_column_deinit(struct main_column *column);

// Ends the line.
void main_column_print(const struct main_column *column, size_t row, struct terminal terminal);
