// What the parts of a translation write it with.
#pragma once

#include "cli/perfview/translation.h"

// The text lasts as long as the translation.
#define translation_printf(self, ...) arena_printf(&(self)->line.arena, __VA_ARGS__)

#define translation_note(self, ...)                                                                \
    vector_push(&(self)->notes, translation_printf(self, __VA_ARGS__))

// For an option whose values add up. A flag's value is NULL.
static inline void translation_add(struct translation *self, const char *option, const char *value)
{
    vector_push(&self->words, option);
    if (value)
        vector_push(&self->words, value);
}

// For any other: the user's own takes its place.
static inline void translation_set(struct translation *self, const char *option, const char *value)
{
    if (!typed_line_has_option(&self->line, option))
        translation_add(self, option, value);
}

// A process as PerfView names it, without the ".exe" that it has only on Windows.
static inline const char *translation_process(struct translation *self, const char *name)
{
    char *copy = arena_text(&self->line.arena, name), *dot = strrchr(copy, '.');
    if (dot && dot > copy && g_ascii_strcasecmp(dot, ".exe") == 0)
        *dot = '\0';
    return copy;
}
