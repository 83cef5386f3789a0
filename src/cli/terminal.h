// Where text for a person goes, and how values are spelled there.
#pragma once

#include "query/result.h"

#include <stdio.h>

struct terminal {
    FILE *out;
    size_t width; // in columns
    bool has_colour;
};

// The width is COLUMNS, or else the terminal's, or else 120. Colour needs a terminal, and no
// NO_COLOR.
struct terminal terminal_of(FILE *out);

enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_WARNING,
    STYLE_HOT,
    STYLE_CHART,
};

// These take printable text.
void terminal_put(struct terminal terminal, enum style style, const char *text);

// Where the line that starts at `text` ends: at a space if one fits, and else within the word.
const char *terminal_line_end(const char *text, size_t width);

// Prints whole lines, broken at spaces to fit. Later lines are indented by two columns.
void terminal_put_paragraph(struct terminal terminal, enum style style, const char *text);

// Printable text without a unit, such as "1,234.5" or "not recorded". The caller frees it.
char *value_spell(struct value value, enum column_type type);

// The same with the unit, such as "1,234.5 ms".
char *fact_spell(const struct fact *fact);
