// Numbers as a line of block characters.
#pragma once

#include "base/arena.h"

// A bar for each, on a scale that includes 0; a space for a NaN.
char *bars_draw(const double *numbers, size_t count, struct arena *arena);
