// Writes a .gcdump of version 10.
#pragma once

#include "base/error.h"
#include "formats/gcdump/records.h"

#include <stdio.h>

// `addresses` has one for each node, or is NULL. Flushes `out`.
bool gcdump_write(const struct gcdump *dump, const uint64_t *addresses, FILE *out, GError **error);
