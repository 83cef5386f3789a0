#include "cli/perfview/html_page.h"

#include "base/printable.h"
#include "cli/terminal.h"
#include "export/remarks.h"

#define HEAD                                                                                       \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"                              \
    "<meta http-equiv=\"Content-Security-Policy\" "                                                \
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"                                 \
    "<style>\n"                                                                                    \
    "body { font: 14px system-ui, sans-serif; margin: 2em; color-scheme: light dark }\n"           \
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"                    \
    "th, td { border: 1px solid #8886; padding: 2px 8px; text-align: right }\n"                    \
    ".text { text-align: left }\n"                                                                 \
    "</style>\n"

static void element_print(FILE *out, const char *tag, bool is_text, const char *text)
{
    g_autofree char *printable = printable_copy(text);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    fprintf(out, "<%s%s>%s</%s>", tag, is_text ? " class=\"text\"" : "", escaped, tag);
}

static bool is_text(const struct column *column)
{
    return column->type == COLUMN_TEXT || column->type == COLUMN_FRAME;
}

static void summary_print(const struct result *result, FILE *out)
{
    fputs("<table>\n", out);
    for (size_t i = 0; i < result->summary.count; i++) {
        const struct fact *fact = &result->summary.items[i];
        if (!fact->column.title)
            continue;
        g_autofree char *text = fact_spell(fact);
        fputs("<tr>", out);
        element_print(out, "th", true, fact->column.title);
        element_print(out, "td", false, text);
        fputs("</tr>\n", out);
    }
    fputs("</table>\n", out);
    g_autoptr(GPtrArray) remarks = quality_remarks(&result->quality, NULL);
    for (unsigned i = 0; i < remarks->len; i++)
        element_print(out, "p", false, remarks->pdata[i]);
}

static void table_print(const struct result *table, const char *title, FILE *out)
{
    if (table->row_count == 0)
        return;
    const struct column *columns = table->columns.items;
    element_print(out, "h2", false, title);
    fputs("\n<table>\n<tr>", out);
    for (size_t i = 0; i < table->columns.count; i++) {
        if (columns[i].title)
            element_print(out, "th", is_text(&columns[i]), columns[i].title);
    }
    g_autofree struct value *values = g_new(struct value, table->columns.count);
    for (size_t row = 0; row < table->row_count; row++) {
        fputs("</tr>\n<tr>", out);
        result_read_row(table, row, values);
        for (size_t i = 0; i < table->columns.count; i++) {
            g_autofree char *cell =
                columns[i].title ? value_spell(values[i], columns[i].type) : NULL;
            if (cell)
                element_print(out, "td", is_text(&columns[i]), cell);
        }
    }
    fputs("</tr>\n</table>\n", out);
}

void html_page_print(const struct result *result, const char *path, FILE *out)
{
    g_autofree char *title = g_strdup_printf("%s: %s", result->title, path);
    fputs(HEAD, out);
    element_print(out, "title", false, title);
    element_print(out, "h1", false, title);
    summary_print(result, out);
    for (size_t i = 0; i < result->parts.count; i++) {
        const struct result *table = result->parts.items[i].table;
        if (table->title)
            table_print(table, table->title, out);
    }
    table_print(result, result->rows_title ?: "One by one", out);
    fputs("</html>\n", out);
}
