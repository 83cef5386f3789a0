// A result for a person: what was measured, how far to trust it, and then the table.
#include "cli/output.h"

#include "base/printable.h"
#include "cli/text_table.h"
#include "export/remarks.h"

enum {
    FACT_GAP = 3,
    PAGE_ROWS = 1000,
};

struct fact_writer {
    struct terminal terminal;
    size_t title_width; // if not 0, each fact has a line of its own
    size_t used;        // columns of the current line
};

// A long one, such as a trigger's reason, runs on under its own start.
static void sentence_put(struct terminal terminal, const char *text, size_t indent)
{
    for (;;) {
        const char *end = terminal_line_end(text, terminal.width - indent);
        g_autofree char *line = g_strndup(text, end - text);
        terminal_put(terminal, STYLE_PLAIN, line);
        text = end + strspn(end, " ");
        if (!*text)
            return;
        fprintf(terminal.out, "\n%*s", (int)indent, "");
    }
}

static void put_fact(struct fact_writer *writer, const struct fact *fact)
{
    if (!fact->column.title)
        return;
    struct terminal terminal = writer->terminal;
    g_autofree char *title = g_strdup_printf("%-*s ", (int)writer->title_width, fact->column.title);
    g_autofree char *whole = fact_spell(fact);
    g_autofree char *value = printable_cut(whole, terminal.width - strlen(title), 0);
    size_t width = strlen(title) + printable_width(value);
    if (writer->used > 0) {
        bool fits = writer->title_width == 0 && writer->used + FACT_GAP + width <= terminal.width;
        fprintf(terminal.out, "%*s", fits ? FACT_GAP : 1, fits ? "" : "\n");
        writer->used = fits ? writer->used + FACT_GAP : 0;
    }
    terminal_put(terminal, STYLE_FAINT, title);
    writer->used += width;
    if (writer->title_width > 0 && strchr(whole, ' '))
        sentence_put(terminal, whole, strlen(title));
    else
        terminal_put(terminal, STYLE_PLAIN, value);
}

static void print_summary(const struct result *result, struct terminal terminal)
{
    struct fact_writer writer = {terminal};
    for (size_t i = 0; result->shape == SHAPE_DETAILS && i < result->summary.count; i++)
        writer.title_width =
            MAX(writer.title_width, strlen(result->summary.items[i].column.title ?: "") + 1);
    for (size_t i = 0; i < result->summary.count; i++)
        put_fact(&writer, &result->summary.items[i]);
    const struct quality *quality = &result->quality;
    if (quality->broken_percent.kind == VALUE_NUMBER) {
        put_fact(&writer,
                 &(struct fact){{NULL, "Broken stacks", COLUMN_PERCENT}, quality->broken_percent});
        put_fact(&writer,
                 &(struct fact){{NULL, "Unnamed code", COLUMN_PERCENT}, quality->unnamed_percent});
    }
    fputc('\n', terminal.out);
}

static void print_remarks(const struct quality *quality, struct terminal terminal)
{
    unsigned warning_count = 0;
    g_autoptr(GPtrArray) remarks = quality_remarks(quality, &warning_count);
    for (unsigned i = 0; i < remarks->len; i++) {
        g_autofree char *text = printable_copy(remarks->pdata[i]);
        terminal_put_paragraph(terminal, i < warning_count ? STYLE_WARNING : STYLE_PLAIN, text);
    }
}

static void print_title(const struct result *result, const char *path, struct terminal terminal)
{
    const char *estimate =
        result->quality.is_estimated && result->shape != SHAPE_DETAILS ? " (estimated)" : "";
    g_autofree char *title = g_strdup_printf("%s%s: ", result->title, estimate);
    g_autofree char *whole = printable_copy(path);
    size_t room = MAX(terminal.width, printable_width(title) + 10) - printable_width(title);
    g_autofree char *file = printable_cut(whole, room, room - 1);
    g_autofree char *line = g_strconcat(title, file, NULL);
    terminal_put_paragraph(terminal, STYLE_STRONG, line);
}

// `title` may be NULL.
static void print_rows(const struct result *table, const char *title, struct terminal terminal)
{
    if (table->row_count == 0)
        return;
    fputc('\n', terminal.out);
    if (title) {
        g_autofree char *text = printable_copy(title);
        terminal_put_paragraph(terminal, STYLE_STRONG, text);
    }
    print_table(table, terminal);
    if (table->closing) {
        g_autofree char *text = printable_copy(table->closing);
        terminal_put(terminal, STYLE_FAINT, text);
        fputc('\n', terminal.out);
    }
    if (table->hidden_count > 0) {
        g_autofree char *count = value_spell(integer_value(table->hidden_count), COLUMN_COUNT);
        g_autofree char *line = g_strdup_printf("%s more %s not shown; --top 0 lists all.", count,
                                                table->hidden_count == 1 ? "row is" : "rows are");
        terminal_put_paragraph(terminal, STYLE_FAINT, line);
    }
}

// A table is measured before it is printed, so streamed rows are a run of tables.
struct pager {
    struct terminal terminal;
    struct result *page;
};

static void turn_page(struct pager *pager)
{
    print_rows(pager->page, NULL, pager->terminal);
    pager->page->row_count = pager->page->added.count = 0;
    arena_deinit(&pager->page->arena);
}

static bool page_row(void *state, const struct value *values)
{
    struct pager *pager = state;
    if (pager->page->row_count == PAGE_ROWS)
        turn_page(pager);
    result_copy_row(pager->page, values);
    return !ferror(pager->terminal.out);
}

static bool print_pages(struct result *streamed, struct terminal terminal, GError **error)
{
    g_autoptr(result) page = result_new();
    result_add_columns(page, streamed->columns.items, streamed->columns.count);
    page->main_column = streamed->main_column;
    struct pager pager = {terminal, page};
    if (!result_each_row(streamed, (struct row_sink){page_row, &pager}, error))
        return false;
    page->hidden_count = streamed->hidden_count;
    turn_page(&pager);
    fputc('\n', terminal.out);
    return true;
}

bool print_text(struct result *result, const char *path, struct terminal terminal, GError **error)
{
    print_title(result, path, terminal);
    if (result->stream_rows && !print_pages(result, terminal, error))
        return false;
    print_summary(result, terminal);
    print_remarks(&result->quality, terminal);
    for (size_t i = 0; i < result->parts.count; i++) {
        const struct result *table = result->parts.items[i].table;
        if (table->title)
            print_rows(table, table->title, terminal);
    }
    print_rows(result, result->rows_title, terminal);
    return true;
}
