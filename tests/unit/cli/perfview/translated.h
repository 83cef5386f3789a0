// Translates in a made-up world, whose files are /zip, /opt/app, real.etl, real.nettrace,
// Old.nettrace, app.log and heap.gcdump.
#pragma once

#include <glib.h>

// The words as a shell would need them, or "error: " and the message. `notes` may be NULL.
char *translated_words(const char *const *words, char **notes);

struct example {
    const char *typed, *expected;
};

// Each is split as a shell does.
void assert_translations(const struct example *examples, size_t count);

// `expected` is a part of the error's message, or of the notes.
void assert_refusals(const struct example *examples, size_t count);
void assert_notes(const struct example *examples, size_t count);

#define EXAMPLES(...)                                                                              \
    (const struct example[]){__VA_ARGS__},                                                         \
        sizeof((const struct example[]){__VA_ARGS__}) / sizeof(struct example)
