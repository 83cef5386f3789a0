// Writes a .gcdump of version 10.
#pragma once

#include "base/error.h"
#include "formats/gcdump/records.h"

#include <stdio.h>

// Other readers take the size of the descriptions as a signed 32-bit number. They follow no offset
// into the file itself in what we write, so its size has no limit.
#define GCDUMP_NODES_LIMIT_BYTES INT32_MAX

// `addresses` has one for each node, or is NULL. Flushes `out`.
bool gcdump_write(const struct gcdump *dump, const uint64_t *addresses, FILE *out, GError **error);
