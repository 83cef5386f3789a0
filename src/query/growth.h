// The rows of one view of several snapshots, matched by name, or in a tree by their whole path.
#pragma once

#include "base/intern.h"
#include "query/result.h"

struct growth_amount {
    double exclusive, exclusive_count, inclusive, inclusive_count;
};

// The columns that those come from, in that order. A count that the view lacks is NULL.
typedef const char *const growth_columns[4];

struct growth_row {
    uint32_t name;
    uint32_t parent; // an earlier row, or NO_ID
};

// Zeroed but for `snapshot_count`, it is empty.
struct growth {
    size_t snapshot_count;

    struct intern_table names;
    VECTOR(struct growth_row) rows;
    VECTOR(struct growth_amount) amounts; // by row, then by snapshot
    struct id_map row_by_key;
    bool *is_chosen; // by name; NULL for all
};

void growth_deinit(struct growth *growth);

void growth_add(struct growth *growth, size_t snapshot, const struct result *table,
                growth_columns columns);

// Keeps the rows of this name, or else of those that it matches as a pattern. Fails if none does.
// `has_frames` says that the rows name types as paths do.
bool growth_choose(struct growth *growth, const char *text, bool has_frames, struct watch *watch,
                   GError **error);

static inline bool growth_is_chosen(const struct growth *growth, uint32_t row)
{
    return !growth->is_chosen || growth->is_chosen[growth->rows.items[row].name];
}

// One for each snapshot: zeros where it lacks the row.
static inline struct growth_amount *growth_amounts(const struct growth *growth, uint32_t row)
{
    return growth->amounts.items + row * growth->snapshot_count;
}

static inline const char *growth_name(const struct growth *growth, uint32_t row)
{
    return interned_text(&growth->names, growth->rows.items[row].name);
}
