// The files of the page, which the build bundles from web/ into the program.
#pragma once

#include "base/bytes.h"

struct asset {
    const char *name; // empty for the page itself
    const char *content_type;
    const uint8_t *start, *end;
};

// NULL if there is none.
const struct asset *asset_find(const char *name);
