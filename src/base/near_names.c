#include "base/near_names.h"

#include "base/vector.h"

#include <stdbool.h>
#include <string.h>

enum {
    SUGGESTED = 6,
    COMPARED_BYTES = 128
};

struct candidate {
    const char *name;
    size_t edits;
};

// The fewest edits that turn the wanted name into some part of this one.
static size_t edits_to_part(const char *wanted, const char *name)
{
    size_t length = strnlen(wanted, COMPARED_BYTES), fewest = length, edits[COMPARED_BYTES + 1];
    for (size_t i = 0; i <= length; i++)
        edits[i] = i;
    for (; *name; name++) {
        for (size_t i = 1, diagonal = 0; i <= length; i++) {
            size_t swap = diagonal + (g_ascii_tolower(wanted[i - 1]) != g_ascii_tolower(*name));
            diagonal = edits[i];
            edits[i] = MIN(swap, MIN(edits[i], edits[i - 1]) + 1);
        }
        fewest = MIN(fewest, edits[length]);
    }
    return fewest;
}

static int compare_nearest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return compare_values(a->edits, b->edits) ?: compare_values(strlen(a->name), strlen(b->name)) ?: strcmp(a->name, b->name);
}

char *near_names(const char *wanted, const GPtrArray *names)
{
    VECTOR(struct candidate) candidates = {0};
    for (unsigned i = 0; i < names->len; i++)
        vector_push(&candidates,
                    (struct candidate){names->pdata[i], edits_to_part(wanted, names->pdata[i])});
    vector_sort(&candidates, compare_nearest_first);

    GString *text = g_string_new(candidates.count > 0 ? NULL : "none");
    for (size_t i = 0, listed = 0; i < candidates.count && listed < SUGGESTED; i++) {
        if (i == 0 || strcmp(candidates.items[i].name, candidates.items[i - 1].name) != 0)
            g_string_append_printf(text, "%s%s", listed++ > 0 ? ", " : "",
                                   candidates.items[i].name);
    }
    vector_deinit(&candidates);
    return g_string_free(text, false);
}
