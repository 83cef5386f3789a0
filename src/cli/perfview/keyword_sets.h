// The values of /ClrEvents, /TplEvents and /KernelEvents: names and numbers, which , + and | add
// and - takes away.
#pragma once

#include "base/error.h"

#include <stdint.h>

struct keyword_family {
    bool (*parse_name)(const char *name, uint64_t *bits, GError **error);
    // A term with all of `broad`, such as Default, does not bring the bits of `only_by_name`.
    uint64_t broad, only_by_name;
    bool is_hexadecimal; // a number without 0x
};

struct keyword_set {
    uint64_t bits;
    uint64_t named; // of those, the ones that were a term of their own
};

bool keyword_set_parse(const struct keyword_family *family, const char *text,
                       struct keyword_set *set, GError **error);
