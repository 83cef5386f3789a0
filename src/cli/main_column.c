#include "cli/main_column.h"

#include "base/bars.h"
#include "base/printable.h"
#include "query/short_name.h"

enum {
    LEAST_NAME_WIDTH = 12,
    COLUMNS_PER_FORK = 10,
    NOTABLE_PERCENT = 1
};

struct tree_row {
    size_t depth;
    bool has_sibling, has_later_sibling;
};

static void find_siblings(struct tree_row *rows, size_t count)
{
    VECTOR(size_t) path = {0}; // the latest row at each depth
    for (size_t row = 0; row < count; row++) {
        size_t depth = rows[row].depth;
        if (depth < path.count) {
            struct tree_row *earlier = &rows[path.items[depth]];
            earlier->has_sibling = earlier->has_later_sibling = rows[row].has_sibling = true;
        }
        path.count = MIN(path.count, depth);
        vector_push(&path, row);
    }
    vector_deinit(&path);
}

// `forks` are the rows with siblings on the way down. Past `most` of them the indentation starts
// again, after the number of levels that it leaves out.
static char *draw_guide(const struct tree_row *rows, const size_t *forks, size_t fork_count,
                        size_t row, size_t most, struct arena *arena)
{
    size_t skipped = fork_count > most ? (fork_count - 1) / most * most : 0;
    g_autoptr(GString) guide = g_string_new(NULL);
    if (skipped > 0)
        g_string_printf(guide, "%zu» ", skipped);
    for (size_t i = skipped; i < fork_count; i++) {
        bool goes_on = rows[forks[i]].has_later_sibling;
        if (forks[i] == row)
            g_string_append(guide, goes_on ? "├ " : "└ ");
        else
            g_string_append(guide, goes_on ? "│ " : "  ");
    }
    return arena_text(arena, guide->str);
}

static void draw_guides(struct main_column *column, struct tree_row *rows, size_t count,
                        size_t width)
{
    find_siblings(rows, count);
    VECTOR(size_t) forks = {0};
    for (size_t row = 0; row < count; row++) {
        while (forks.count > 0 && rows[forks.items[forks.count - 1]].depth >= rows[row].depth)
            forks.count--;
        if (rows[row].has_sibling)
            vector_push(&forks, row);
        column->cells[row].guide = draw_guide(rows, forks.items, forks.count, row,
                                              MAX(width / COLUMNS_PER_FORK, 2), &column->arena);
    }
    vector_deinit(&forks);
}

static void draw_tree(struct main_column *column, const struct result *result, size_t width)
{
    size_t depth = result_column(result, "depth");
    size_t hidden_children = result_column(result, "hidden_children");
    size_t hidden_percent = result_column(result, "hidden_percent");
    g_autofree struct value *values = g_new(struct value, result->columns.count);
    g_autofree struct tree_row *rows = g_new0(struct tree_row, result->row_count);
    for (size_t row = 0; row < result->row_count; row++) {
        result_read_row(result, row, values);
        rows[row].depth = values[depth].integer;
        if (values[hidden_children].integer == 0)
            continue;
        g_autofree char *children = value_spell(values[hidden_children], COLUMN_COUNT);
        g_autofree char *percent = value_spell(values[hidden_percent], COLUMN_PERCENT);
        bool is_notable = values[hidden_percent].kind == VALUE_NUMBER &&
                          fabs(values[hidden_percent].number) >= NOTABLE_PERCENT;
        column->cells[row].suffix =
            is_notable ? arena_printf(&column->arena, " +%s (%s%%)", children, percent)
                       : arena_printf(&column->arena, " +%s", children);
        column->hides_branches = true;
    }
    draw_guides(column, rows, result->row_count, width);
}

static size_t room_for_text(const struct main_cell *cell, size_t width)
{
    size_t used = printable_width(cell->guide) + strlen(cell->suffix);
    return MAX(width, used + LEAST_NAME_WIDTH) - used;
}

static void shorten_names(struct main_column *column, const char **names, size_t count,
                          size_t width)
{
    // By short name: the one name that it stands for, or NULL if there are several.
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = 0; row < count; row++) {
        struct main_cell *cell = &column->cells[row];
        g_autofree char *text = short_name(names[row], room_for_text(cell, width));
        cell->text = arena_text(&column->arena, text);
        void *owner = NULL;
        bool is_shared = g_hash_table_lookup_extended(owners, text, NULL, &owner) &&
                         g_strcmp0(owner, names[row]) != 0;
        g_hash_table_insert(owners, (void *)cell->text, is_shared ? NULL : (void *)names[row]);
    }
    for (size_t row = 0; row < count; row++) {
        struct main_cell *cell = &column->cells[row];
        if (g_hash_table_lookup(owners, cell->text))
            continue;
        g_autofree char *text = short_name_distinct(names[row], room_for_text(cell, width));
        cell->text = arena_text(&column->arena, text);
    }
}

// Where the numbers are more than the room, a bar shows the highest of several.
static const char *draw_chart(struct value list, size_t width, struct arena *arena)
{
    if (list.kind != VALUE_LIST)
        return "";
    size_t count = list.group->count;
    width = MIN(width, count);
    g_autofree double *heights = g_new(double, width + 1);
    for (size_t bar = 0; bar < width; bar++) {
        heights[bar] = NAN;
        for (size_t i = bar * count / width; i < (bar + 1) * count / width; i++) {
            if (value_has_order(list.group->items[i]))
                heights[bar] = fmax(heights[bar], (double)value_magnitude(list.group->items[i]));
        }
    }
    return bars_draw(heights, width, arena);
}

void main_column_init(struct main_column *column, const struct result *result, size_t width)
{
    *column = (struct main_column){0};
    column->cells = arena_new(&column->arena, struct main_cell, result->row_count);
    enum column_type type = result->columns.items[result->main_column].type;
    g_autofree struct value *values = g_new(struct value, result->columns.count);
    g_autofree const char **names = g_new0(const char *, result->row_count);
    for (size_t row = 0; row < result->row_count; row++) {
        result_read_row(result, row, values);
        column->cells[row] = (struct main_cell){"", "", ""};
        if (type == COLUMN_FRAME) {
            struct value name = values[result->main_column];
            names[row] = name.kind == VALUE_TEXT ? name.text : "-";
            continue;
        }
        if (type == COLUMN_CHART) {
            column->cells[row].text =
                draw_chart(values[result->main_column], width, &column->arena);
            continue;
        }
        g_autofree char *whole = value_spell(values[result->main_column], type);
        g_autofree char *text =
            type == COLUMN_FIELD ? g_strdup(whole) : printable_cut(whole, width, width / 2);
        column->cells[row].text = arena_text(&column->arena, text);
    }
    if (result->shape == SHAPE_TREE)
        draw_tree(column, result, width);
    if (type == COLUMN_FRAME)
        shorten_names(column, names, result->row_count, width);
}

void main_column_deinit(struct main_column *column)
{
    arena_deinit(&column->arena);
}

void main_column_print(const struct main_column *column, size_t row, struct terminal terminal)
{
    const struct main_cell *cell = &column->cells[row];
    terminal_put(terminal, STYLE_FAINT, cell->guide);
    terminal_put(terminal, STYLE_PLAIN, cell->text);
    terminal_put(terminal, STYLE_FAINT, cell->suffix);
    fputc('\n', terminal.out);
}
