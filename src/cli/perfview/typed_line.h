// A command line taken apart into its command, PerfView's qualifiers, our options and operands.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "cli/perfview/qualifiers.h"

// All that a translation asks of the world.
struct surroundings {
    bool (*is_command)(const char *name); // of ours
    bool (*is_file)(const char *path);    // it is there, and is no folder
};

typedef VECTOR(const char *) word_list;

struct setting {
    const struct qualifier *qualifier;
    const char *text; // of a number, in decimal; of a switch, "true" or "false"
    bool is_on;
};

typedef struct typed_line {
    const struct surroundings *surroundings;
    struct verb verb;
    bool is_ours; // it starts with our command, and has no qualifier
    bool has_perfview_words;
    VECTOR(struct setting) settings;
    word_list options;      // ours, with their values, as typed
    word_list option_names; // of those: "--pid", "-o"
    word_list operands;
    struct arena arena;
} typed_line;

// `words` follow the program's name, end with NULL, and must outlive the line. If they have neither
// a command nor anything of PerfView's, the verb is zero. Every error is ERROR_USAGE.
bool typed_line_parse(struct typed_line *line, const char *const *words,
                      const struct surroundings *surroundings, GError **error);
void typed_line_deinit(struct typed_line *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(typed_line, typed_line_deinit)

// `name` is spelled as in the table. NULL if it was not given.
const struct setting *typed_line_setting(const struct typed_line *line, const char *name);

// The value; NULL if it was not given, or is off.
const char *typed_line_text(const struct typed_line *line, const char *name);

// Every value of a qualifier that repeats, and then NULL.
const char *const *typed_line_texts(struct typed_line *line, const char *name);

// The same, with each value split at the commas that are not between double quotes.
const char *const *typed_line_items(struct typed_line *line, const char *name);

bool typed_line_has_option(const struct typed_line *line, const char *name);
