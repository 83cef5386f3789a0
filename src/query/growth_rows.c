#include "query/growth_rows.h"

#include "base/bars.h"
#include "base/printable.h"

enum {
    BRIEF_ROWS = 20,
    END_NAMES = 25, // that a very long path keeps at each end
};

enum growth_column {
    NAME,
    EXCLUSIVE,
    EXCLUSIVE_COUNT,
    INCLUSIVE,
    INCLUSIVE_COUNT,
    BASE,
    TEST,
    PERCENT,
    SERIES,
    RISES,
    TREND,
    ROOT,
    HOLDER,
    PATH,
    COLUMN_COUNT_OF_PATHS,
};

// What is costly to make, and so made when a row is first shown.
struct row_texts {
    struct value series, trend, path;
};

// What a row of a tree has above it. ROOT, which every path has, does not count.
struct ancestry {
    uint32_t length; // of its path
    uint32_t root;   // the innermost of the roots that its path starts with, or NO_ID
    uint32_t head;   // the last of its path's first END_NAMES
};

struct growth_rows {
    struct growth growth;
    enum growth_kind kind;
    VECTOR(uint32_t) changed;
    struct ancestry *ancestries; // by row, for paths
    struct row_texts **texts;    // by item of `changed`; NULL until the rows are in order
    struct arena *arena;
};

static void rows_free(void *state)
{
    struct growth_rows *rows = state;
    growth_deinit(&rows->growth);
    vector_deinit(&rows->changed);
}

struct growth *result_hold_growth(struct result *result, enum growth_kind kind,
                                  size_t snapshot_count)
{
    struct growth_rows *rows = result->state = arena_new(&result->arena, struct growth_rows, 1);
    result->free_state = rows_free;
    rows->growth.snapshot_count = snapshot_count;
    rows->kind = kind;
    rows->arena = &result->arena;
    return &rows->growth;
}

// The figure that a row is about.
static double bytes_in(const struct growth_rows *rows, uint32_t row, size_t snapshot)
{
    const struct growth_amount *amount = &growth_amounts(&rows->growth, row)[snapshot];
    return rows->kind == GROWTH_RETAINED ? amount->inclusive : amount->exclusive;
}

static struct ancestry *trace_ancestries(const struct growth *growth, struct arena *arena)
{
    struct ancestry *all = arena_new(arena, struct ancestry, growth->rows.count + 1);
    for (uint32_t row = 0; row < growth->rows.count; row++) {
        uint32_t parent = growth->rows.items[row].parent;
        if (parent == NO_ID) {
            all[row] = (struct ancestry){0, NO_ID, row};
            continue;
        }
        struct ancestry above = all[parent];
        bool is_root = growth_name(growth, parent)[0] == '[' &&
                       (above.length == 1 || above.root == growth->rows.items[parent].parent);
        all[row] = (struct ancestry){above.length + 1, is_root ? parent : above.root,
                                     above.length < END_NAMES ? row : above.head};
    }
    return all;
}

static struct value name_value(const struct growth_rows *rows, uint32_t row)
{
    return row == NO_ID ? UNDEFINED : text_value(growth_name(&rows->growth, row));
}

// From the outermost root down to the row. Each node of a long list may be a row, so whole paths
// would take quadratic room.
static struct value path_of(const struct growth_rows *rows, uint32_t row)
{
    struct ancestry ancestry = rows->ancestries[row];
    size_t count = MIN(ancestry.length, 2 * END_NAMES + 1);
    bool is_cut = count < ancestry.length;
    struct value path = list_value(rows->arena, count);
    while (count-- > 0) {
        bool is_gap = is_cut && count == END_NAMES;
        path.group->items[count] = is_gap ? text_value(ELLIPSIS) : name_value(rows, row);
        row = is_gap ? ancestry.head : rows->growth.rows.items[row].parent;
    }
    return path;
}

static struct row_texts *texts_new(const struct growth_rows *rows, uint32_t row)
{
    size_t count = rows->growth.snapshot_count;
    struct row_texts *texts = arena_new(rows->arena, struct row_texts, 1);
    g_autofree double *series = g_new(double, count);
    texts->series = list_value(rows->arena, count);
    for (size_t i = 0; i < count; i++)
        texts->series.group->items[i] = number_value(series[i] = bytes_in(rows, row, i));
    texts->trend = text_value(bars_draw(series, count, rows->arena));
    if (rows->kind == GROWTH_PATHS)
        texts->path = path_of(rows, row);
    return texts;
}

static void read_row(const void *state, size_t index, struct value *values)
{
    const struct growth_rows *rows = state;
    uint32_t row = rows->changed.items[index];
    size_t last = rows->growth.snapshot_count - 1, rises = 0;
    const struct growth_amount *base = growth_amounts(&rows->growth, row), *test = base + last;
    for (size_t i = 0; i < last; i++)
        rises += bytes_in(rows, row, i + 1) > bytes_in(rows, row, i);
    values[NAME] = text_value(growth_name(&rows->growth, row));
    values[EXCLUSIVE] = number_value(test->exclusive - base->exclusive);
    values[EXCLUSIVE_COUNT] = number_value(test->exclusive_count - base->exclusive_count);
    values[INCLUSIVE] = number_value(test->inclusive - base->inclusive);
    values[INCLUSIVE_COUNT] = rows->kind == GROWTH_RETAINED
                                  ? UNDEFINED
                                  : number_value(test->inclusive_count - base->inclusive_count);
    values[BASE] = number_value(bytes_in(rows, row, 0));
    values[TEST] = number_value(bytes_in(rows, row, last));
    values[PERCENT] = number_value(100 * (values[TEST].number / values[BASE].number - 1));
    values[RISES] = integer_value(rises);

    if (rows->texts && !rows->texts[index])
        rows->texts[index] = texts_new(rows, row);
    struct row_texts texts = rows->texts ? *rows->texts[index] : (struct row_texts){0};
    values[SERIES] = texts.series;
    values[TREND] = texts.trend;
    if (rows->kind == GROWTH_PATHS) {
        values[ROOT] = name_value(rows, rows->ancestries[row].root);
        values[HOLDER] = name_value(rows, rows->growth.rows.items[row].parent);
        values[PATH] = texts.path;
    }
}

static bool has_changed(const struct growth_rows *rows, uint32_t row)
{
    const struct growth_amount *amounts = growth_amounts(&rows->growth, row);
    for (size_t i = 1; i < rows->growth.snapshot_count; i++) {
        if (bytes_in(rows, row, i) != bytes_in(rows, row, 0) ||
            amounts[i].exclusive_count != amounts[0].exclusive_count)
            return true;
    }
    return false;
}

static void add_columns(struct result *result, enum growth_kind kind, bool has_trend)
{
    bool is_retained = kind == GROWTH_RETAINED;
    const struct column columns[] = {
        [NAME] = {"name", "Name", COLUMN_FRAME},
        [EXCLUSIVE] = {"exclusive", is_retained ? NULL : "Growth", COLUMN_BYTES},
        [EXCLUSIVE_COUNT] = {"exclusive_count", is_retained ? NULL : "Net objects", COLUMN_COUNT,
                             2},
        [INCLUSIVE] = {"inclusive", is_retained ? "Growth" : NULL, COLUMN_BYTES},
        [INCLUSIVE_COUNT] = {"inclusive_count", NULL, COLUMN_COUNT},
        [BASE] = {"base_bytes", "Before", COLUMN_BYTES, 4},
        [TEST] = {"test_bytes", "After", COLUMN_BYTES, 3},
        [PERCENT] = {"growth_percent", NULL, COLUMN_PERCENT},
        [SERIES] = {"series", NULL, COLUMN_BYTES},
        [RISES] = {"rises", has_trend ? "Rises" : NULL, COLUMN_COUNT, 5},
        [TREND] = {"trend", has_trend ? "Trend" : NULL, COLUMN_CHART, 1},
        [ROOT] = {"root", "Root", COLUMN_FRAME},
        [HOLDER] = {"holder", "Held by", COLUMN_FRAME},
        [PATH] = {"path", NULL, COLUMN_TEXT},
    };
    result_add_columns(result, columns, kind == GROWTH_PATHS ? COLUMN_COUNT_OF_PATHS : ROOT);
    result->main_column = NAME;
}

bool result_show_growth(struct result *result, const struct query *query, GError **error)
{
    struct growth_rows *rows = result->state;
    const struct growth *growth = &rows->growth;
    enum growth_kind kind = rows->kind;
    for (uint32_t row = 0; row < growth->rows.count; row++) {
        if (growth_is_chosen(growth, row) && has_changed(rows, row))
            vector_push(&rows->changed, row);
    }
    if (kind == GROWTH_PATHS)
        rows->ancestries = trace_ancestries(growth, &result->arena);
    add_columns(result, kind, growth->snapshot_count > 2);
    result->read_row = read_row;
    result->row_count = rows->changed.count;
    result->state_bytes = growth->amounts.count * sizeof *growth->amounts.items;
    if (!query_arrange_rows(query, result, kind == GROWTH_RETAINED ? "inclusive" : "exclusive",
                            BRIEF_ROWS, error))
        return false;
    rows->texts = arena_new(&result->arena, struct row_texts *, rows->changed.count + 1);
    return true;
}
