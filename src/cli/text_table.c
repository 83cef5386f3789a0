#include "cli/text_table.h"

#include "base/printable.h"
#include "cli/main_column.h"
#include "query/short_name.h"

enum {
    GAP = 2,
    LEAST_MAIN_WIDTH = 16,
    MAIN_WIDTH = 44,    // that the main column keeps before others get room,
    MAIN_PERCENT = 40,  // or this share of the terminal if that is more
    TEXT_PERCENT = 48,  // the most for any other text
    FRAME_PERCENT = 22, // and for any other frame, which shortens well
    HOT_PERCENT = 20,
    WARM_PERCENT = 5,
};

struct table {
    const struct result *result;
    struct terminal terminal;
    size_t *widths;       // by column; 0 if it is not shown beside the main one
    struct value *values; // of one row
    size_t section_column;
    size_t last_column; // that ends the line, where there is no main one
};

static bool is_left_aligned(const struct column *column)
{
    return column->type == COLUMN_TEXT || column->type == COLUMN_FRAME ||
           column->type == COLUMN_CHART || column->type == COLUMN_FIELD;
}

// Gives every column the width of its widest cell.
static void measure(struct table *table)
{
    const struct result *result = table->result;
    for (size_t row = 0; row < result->row_count; row++) {
        result_read_row(result, row, table->values);
        for (size_t i = 0; i < result->columns.count; i++) {
            const struct column *column = &result->columns.items[i];
            if (column->type == COLUMN_SECTION)
                table->section_column = i;
            if (!column->title || column->type == COLUMN_SECTION)
                continue;
            if (column->type == COLUMN_CHART && table->values[i].kind == VALUE_LIST) {
                table->widths[i] = MAX(table->widths[i], table->values[i].group->count);
                continue;
            }
            g_autofree char *cell = value_spell(table->values[i], column->type);
            size_t width = MAX(printable_width(cell), printable_width(column->title));
            size_t percent = column->type == COLUMN_FRAME ? FRAME_PERCENT : TEXT_PERCENT;
            if (is_left_aligned(column) && column->type != COLUMN_CHART && i != result->main_column)
                width = MIN(width, table->terminal.width * percent / 100);
            table->widths[i] = MAX(table->widths[i], width);
        }
    }
}

static size_t main_width_wanted(const struct table *table)
{
    const struct result *result = table->result;
    size_t width = table->terminal.width;
    size_t wanted = MAX(MAIN_WIDTH, width * MAIN_PERCENT / 100);
    if (result->shape != SHAPE_TREE)
        wanted = MIN(wanted, table->widths[result->main_column]);
    enum column_type type = result->columns.items[result->main_column].type;
    if (type != COLUMN_FRAME)
        wanted = MIN(wanted, width / (type == COLUMN_CHART ? 3 : 4));
    return wanted;
}

// Drops columns, a rank at a time, until the main one has enough room, and gives that room.
static size_t fit(struct table *table)
{
    const struct result *result = table->result;
    size_t width = table->terminal.width, wanted = 0;
    if (result->main_column != NO_COLUMN) {
        wanted = main_width_wanted(table);
        table->widths[result->main_column] = 0;
    }
    for (;;) {
        size_t used = 0;
        unsigned last_rank = 0;
        for (size_t i = 0; i < result->columns.count; i++) {
            if (table->widths[i] > 0) {
                used += table->widths[i] + GAP;
                last_rank = MAX(last_rank, result->columns.items[i].rank);
            }
        }
        if (used + wanted <= width || last_rank == 0)
            return MAX(width, used + LEAST_MAIN_WIDTH) - used;
        for (size_t i = 0; i < result->columns.count; i++) {
            if (result->columns.items[i].rank == last_rank)
                table->widths[i] = 0;
        }
    }
}

static void put_cell(const struct table *table, size_t column, enum style style, const char *text)
{
    size_t width = table->widths[column];
    g_autofree char *cut = printable_cut(text, width, width * 2 / 3);
    int padding = (int)(width - printable_width(cut));
    bool is_left = is_left_aligned(&table->result->columns.items[column]);
    fprintf(table->terminal.out, "%*s", is_left ? 0 : padding, "");
    terminal_put(table->terminal, style, cut);
    if (column != table->last_column)
        fprintf(table->terminal.out, "%*s", (is_left ? padding : 0) + GAP, "");
}

static char *cell_spell(struct value value, const struct column *column, size_t width)
{
    return column->type == COLUMN_FRAME && value.kind == VALUE_TEXT
               ? short_name(value.text, width)
               : value_spell(value, column->type);
}

static enum style style_of(const struct column *column, struct value value)
{
    if (column->type == COLUMN_CHART)
        return STYLE_CHART;
    if (value.kind < VALUE_INTEGER || (value.kind == VALUE_NUMBER && value.number == 0))
        return STYLE_FAINT;
    if (column->type != COLUMN_PERCENT || fabs(value.number) < WARM_PERCENT)
        return STYLE_PLAIN;
    return fabs(value.number) < HOT_PERCENT ? STYLE_WARNING : STYLE_HOT;
}

static void print_titles(const struct table *table)
{
    const struct result *result = table->result;
    for (size_t i = 0; i < result->columns.count; i++) {
        if (table->widths[i] > 0)
            put_cell(table, i, STYLE_STRONG, result->columns.items[i].title);
    }
    if (result->main_column != NO_COLUMN)
        terminal_put(table->terminal, STYLE_STRONG,
                     result->columns.items[result->main_column].title);
    fputc('\n', table->terminal.out);
}

static void print_section(const struct table *table, const char *section)
{
    g_autofree char *text = printable_copy(section);
    g_autofree char *line = g_strdup_printf("── %s ──\n", text);
    terminal_put(table->terminal, STYLE_FAINT, line);
}

void print_table(const struct result *result, struct terminal terminal)
{
    g_autofree size_t *widths = g_new0(size_t, result->columns.count);
    g_autofree struct value *values = g_new0(struct value, result->columns.count);
    struct table table = {result, terminal, widths, values, NO_COLUMN, NO_COLUMN};
    measure(&table);
    size_t room = fit(&table);
    struct main_column main = {0};
    bool has_main = result->main_column != NO_COLUMN;
    if (has_main)
        main_column_init(&main, result, room);
    for (size_t i = 0; !has_main && i < result->columns.count; i++)
        table.last_column = widths[i] > 0 ? i : table.last_column;

    print_titles(&table);
    const char *section = "";
    for (size_t row = 0; row < result->row_count && !ferror(terminal.out); row++) {
        result_read_row(result, row, values);
        if (table.section_column != NO_COLUMN &&
            strcmp(section, values[table.section_column].text) != 0) {
            section = values[table.section_column].text;
            print_section(&table, section);
        }
        for (size_t i = 0; i < result->columns.count; i++) {
            const struct column *column = &result->columns.items[i];
            g_autofree char *cell = widths[i] > 0 ? cell_spell(values[i], column, widths[i]) : NULL;
            if (cell)
                put_cell(&table, i, style_of(column, values[i]), cell);
        }
        if (has_main)
            main_column_print(&main, row, terminal);
        else
            fputc('\n', terminal.out);
    }
    if (main.hides_branches)
        terminal_put_paragraph(
            terminal, STYLE_FAINT,
            "+N marks N smaller branches; --min-percent 0 or --top 0 opens all.");
    main_column_deinit(&main);
}
