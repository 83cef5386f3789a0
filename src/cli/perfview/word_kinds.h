// Tells a qualifier from one of our options, and from a path.
#pragma once

#include "cli/perfview/typed_line.h"

enum word_kind {
    WORD_OPERAND,
    WORD_OPTION,
    WORD_END_OF_OPTIONS,
    WORD_QUALIFIER,
    WORD_MISSPELT,
    WORD_HELP,
};

struct word {
    enum word_kind kind;
    size_t count;      // 2 if the next word is its value, and otherwise 1
    const char *name;  // of an option with its dashes; of a qualifier as typed, without
    const char *value; // of a qualifier, or NULL
    const struct qualifier *qualifier;
};

// Reads the first of `words`. `verb` is NULL before the command. The texts go in the line's arena.
struct word word_read(struct typed_line *line, const char *const *words, const struct verb *verb);
