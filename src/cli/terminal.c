#include "cli/terminal.h"

#include "base/digits.h"
#include "base/printable.h"
#include "base/text.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    DEFAULT_WIDTH = 120,
    LEAST_WIDTH = 40,
    MOST_WIDTH = 100000
};

struct terminal terminal_of(FILE *out)
{
    struct winsize size = {0};
    guint64 width = 0;
    if (!g_ascii_string_to_unsigned(g_getenv("COLUMNS") ?: "", 10, 1, MOST_WIDTH, &width, NULL))
        width = ioctl(fileno(out), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
    bool has_colour = isatty(fileno(out)) && *(g_getenv("NO_COLOR") ?: "") == '\0' &&
                      g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return (struct terminal){out, width > 0 ? MAX(width, LEAST_WIDTH) : DEFAULT_WIDTH, has_colour};
}

void terminal_put(struct terminal terminal, enum style style, const char *text)
{
    static const char *const codes[] = {
        [STYLE_STRONG] = "1", [STYLE_FAINT] = "2",  [STYLE_WARNING] = "33",
        [STYLE_HOT] = "1;31", [STYLE_CHART] = "36",
    };
    if (terminal.has_colour && style != STYLE_PLAIN && *text)
        fprintf(terminal.out, "\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, terminal.out);
}

const char *terminal_line_end(const char *text, size_t width)
{
    const char *space = NULL, *at = text;
    for (size_t used = 0; *at; at = g_utf8_next_char(at)) {
        space = *at == ' ' && at > text ? at : space;
        used += printable_character_width(at);
        if (used > width)
            return space ?: at;
    }
    return at;
}

void terminal_put_paragraph(struct terminal terminal, enum style style, const char *text)
{
    for (const char *indent = ""; *text; indent = "  ") {
        const char *end = terminal_line_end(text, terminal.width - strlen(indent));
        g_autofree char *line = g_strndup(text, (size_t)(end - text));
        fputs(indent, terminal.out);
        terminal_put(terminal, style, line);
        fputc('\n', terminal.out);
        text = end + strspn(end, " ");
    }
}

// A cost that is there never reads as 0, so a small one gets more decimals.
static int decimals_of(double number, enum column_type type)
{
    if (type == COLUMN_MEASURE && number != round(number)) // four significant digits
        return CLAMP(3 - (int)floor(log10(fabs(number))), 0, 17);
    bool is_scaled = type == COLUMN_MS || type == COLUMN_MEGABYTES;
    if (type == COLUMN_TIME || (is_scaled && number != 0 && fabs(number) < 0.05))
        return 3;
    if (is_scaled || type == COLUMN_PERCENT)
        return 1;
    // Fractions of a byte or of one among many come from estimates, and say nothing.
    return type != COLUMN_BYTES && fabs(number) < 1000 && fabs(number - round(number)) > 1e-6 ? 2
                                                                                              : 0;
}

// NOLINTNEXTLINE(misc-no-recursion): values nest no deeper than layouts
static char *group_spell(const struct value_group *group, enum column_type type)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < group->count; i++) {
        g_autofree char *name = group->names ? printable_copy(group->names[i]) : NULL;
        g_autofree char *item = value_spell(group->items[i], type);
        bool is_nested = group->items[i].kind > VALUE_TEXT;
        const char *quote =
            !is_nested && type == COLUMN_FIELD && (!*item || strpbrk(item, " ,=[]")) ? "\"" : "";
        g_string_append_printf(text, "%s%s%s%s%s%s", i > 0 ? ", " : "", name ?: "", name ? "=" : "",
                               is_nested ? "[" : quote, item, is_nested ? "]" : quote);
    }
    return g_string_free(text, false);
}

static char *exact_spell(struct value value)
{
    if (value.kind == VALUE_BOOLEAN)
        return g_strdup(value.integer ? "true" : "false");
    char text[DIGITS_ROOM];
    char *end = value.kind == VALUE_HEX    ? digits_put_hex(text, value.integer)
                : value.kind == VALUE_REAL ? digits_put_real(text, value.number)
                                           : digits_put_signed(text, value.signed_integer);
    return g_strndup(text, (size_t)(end - text));
}

// NOLINTNEXTLINE(misc-no-recursion): values nest no deeper than layouts
char *value_spell(struct value value, enum column_type type)
{
    if (value.kind == VALUE_NOT_RECORDED)
        return g_strdup("not recorded");
    if (value.kind == VALUE_UNDEFINED)
        return g_strdup("-");
    if (value.kind == VALUE_TEXT)
        return printable_copy(value.text);
    if (value.kind == VALUE_LIST || value.kind == VALUE_RECORD)
        return group_spell(value.group, type);
    if (value.kind == VALUE_REAL && type == COLUMN_MEASURE && isfinite(value.number))
        value = number_value(value.number);
    if (value.kind > VALUE_NUMBER)
        return exact_spell(value);
    if (type == COLUMN_MEGABYTES)
        value =
            number_value((value.kind == VALUE_NUMBER ? value.number : (double)value.integer) / 1e6);

    GString *text = g_string_new(NULL);
    if (value.kind == VALUE_INTEGER)
        g_string_printf(text, "%" PRIu64, value.integer);
    else
        g_string_printf(text, "%.*f", decimals_of(value.number, type), value.number);
    bool is_typed_back = type == COLUMN_ID || type == COLUMN_TIME || type == COLUMN_FIELD;
    if (!is_typed_back)
        text_group_thousands(text);
    return g_string_free(text, false);
}

char *fact_spell(const struct fact *fact)
{
    g_autofree char *text = value_spell(fact->value, fact->column.type);
    bool is_number = fact->value.kind == VALUE_INTEGER || fact->value.kind == VALUE_NUMBER;
    static const char *const units[COLUMN_PERCENT + 1] = {
        [COLUMN_TIME] = " ms",      [COLUMN_MS] = " ms",    [COLUMN_BYTES] = " bytes",
        [COLUMN_MEGABYTES] = " MB", [COLUMN_PERCENT] = "%",
    };
    return g_strconcat(text, is_number ? units[fact->column.type] : NULL, NULL);
}
