// A result's quality, in words.
#pragma once

#include "query/result.h"

// Sentences on what limits the answer: first the warnings, of which `not_recorded` is the last,
// then the notes. `warning_count` may be NULL.
GPtrArray *quality_remarks(const struct quality *quality, unsigned *warning_count);
