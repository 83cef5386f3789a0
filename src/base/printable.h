// Text made safe to show on a terminal, and measured in its columns. None of it needs a locale.
#pragma once

#include <glib.h>

#define ELLIPSIS "…"

// A copy of any bytes, in which control characters, invisible formatting such as bidi overrides and
// invalid UTF-8 are spelled out: "\x1b", "\u202e". The caller frees it.
char *printable_copy(const char *text);

// The functions below take printable text.
size_t printable_width(const char *text);
size_t printable_character_width(const char *at);

// A copy that fits `width` columns. If it must be cut, an ellipsis comes before its last
// `tail_width` columns, which is less than `width`. The caller frees it.
char *printable_cut(const char *text, size_t width, size_t tail_width);
