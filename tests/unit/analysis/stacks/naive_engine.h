// The stack engine written the slow, plain way: one sample at a time, on strings. It shares no code
// with the real one, and its patterns are plain words.
#pragma once

#include "stack_builder.h"

struct naive_row {
    struct totals inclusive;
    struct amount exclusive, folded;
    double buckets[WHEN_BUCKETS];
};

struct naive_profile {
    const struct stack_source *source;
    GPtrArray *samples;
    struct arena arena;
    double from_ns, to_ns;
    double total, broken, magnitude;
};

void naive_profile_init(struct naive_profile *profile, const struct stack_source *source,
                        struct settings settings);
void naive_profile_deinit(struct naive_profile *profile);

// Rows by key: a name, a path such as "ROOT;A;B", or "<A" for a caller and ">A" for a callee.
GHashTable *naive_view(const struct naive_profile *profile, enum stack_view_kind kind,
                       const char *focus);

// The caller frees it.
char *naive_when(const struct naive_profile *profile, const struct naive_row *row);
