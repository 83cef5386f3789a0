// Text from outside, made valid UTF-8: what cannot be decoded becomes U+FFFD. Every string in the
// model has passed through here.
#pragma once

#include "base/arena.h"

char *text_from_utf8(struct arena *arena, struct bytes text);
char *text_from_utf16(struct arena *arena, struct bytes text);

// What follows the last slash or backslash, since traces carry the paths of every system.
const char *text_file_name(const char *path);

// Puts commas into a decimal number: "-1,234.5678".
void text_group_thousands(GString *number);
