// A command line in PerfView's style as one of ours: see docs/perfview-commands.md. Nothing here
// prints, or touches a file.
#pragma once

#include "cli/perfview/typed_line.h"

typedef struct translation {
    struct typed_line line;
    word_list words; // the command first, and NULL last
    word_list notes; // sentences for the user
    bool is_reworded;
    bool prefers_busiest; // of the processes with one name; otherwise the last
} translation;

// `words` follow the program's name, end with NULL, and must outlive the translation. What is not
// in PerfView's style stays as it is. Every error is ERROR_USAGE.
bool translation_make(struct translation *self, const char *const *words,
                      const struct surroundings *surroundings, GError **error);
void translation_deinit(struct translation *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(translation, translation_deinit)
