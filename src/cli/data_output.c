// JSON and CSV, a row at a time. Both write numbers to six decimals, which is a nanosecond.
#include "cli/output.h"

#include "base/printable.h"

#include <jansson.h>

static void put_integer(GString *out, uint64_t integer, size_t least_digits)
{
    char digits[20];
    size_t start = sizeof digits;
    for (; integer > 0 || sizeof digits - start < least_digits; integer /= 10)
        digits[--start] = (char)('0' + integer % 10);
    g_string_append_len(out, digits + start, (gssize)(sizeof digits - start));
}

// printf would take most of the time of a large answer.
static void put_number(GString *out, double number)
{
    if (fabs(number) >= 1e12) {
        g_string_append_printf(out, "%.17g", number);
        return;
    }
    double whole = floor(fabs(number));
    uint64_t millionths =
        (uint64_t)whole * 1000000 + (uint64_t)((fabs(number) - whole) * 1e6 + 0.5);
    if (number < 0 && millionths > 0)
        g_string_append_c(out, '-');
    put_integer(out, millionths / 1000000, 1);
    if (millionths % 1000000 == 0)
        return;
    put_integer(g_string_append_c(out, '.'), millionths % 1000000, 6);
    while (out->str[out->len - 1] == '0')
        g_string_truncate(out, out->len - 1);
}

static int put_json_part(const char *part, size_t size, void *out)
{
    g_string_append_len(out, part, (gssize)size);
    return 0;
}

static void put_json_text(GString *out, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_t *string = json_string_nocheck(valid);
    json_dump_callback(string, put_json_part, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
    if (strchr(text, '\x7f')) // the one control character that jansson lets through
        g_string_replace(out, "\x7f", "\\u007F", 0);
}

static void put_csv_text(GString *out, const char *text)
{
    g_autofree char *safe = printable_copy(text);
    char first = safe[strspn(safe, " ")];
    bool is_quoted = strpbrk(safe, ",;\"") != NULL;
    g_string_append(out, is_quoted ? "\"" : "");
    g_string_append(out, first != '\0' && strchr("=+-@", first) ? "'" : "");
    for (const char *at = safe; *at; at++) {
        if (*at == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *at);
    }
    g_string_append(out, is_quoted ? "\"" : "");
}

static GString *put_key(GString *out, const char *name)
{
    g_string_append(out, out->str[out->len - 1] == '{' ? "" : ", ");
    put_json_text(out, name);
    return g_string_append(out, ": ");
}

// NOLINTNEXTLINE(misc-no-recursion): values nest no deeper than layouts
static void put_json_value(GString *out, struct value value)
{
    if (value.kind == VALUE_INTEGER) {
        put_integer(out, value.integer, 1);
    } else if (value.kind == VALUE_NUMBER) {
        put_number(out, value.number);
    } else if (value.kind == VALUE_TEXT) {
        put_json_text(out, value.text);
    } else if (value.kind == VALUE_LIST || value.kind == VALUE_RECORD) {
        const struct value_group *group = value.group;
        g_string_append_c(out, value.kind == VALUE_LIST ? '[' : '{');
        for (size_t i = 0; i < group->count; i++) {
            put_json_value(value.kind == VALUE_LIST ? g_string_append(out, i > 0 ? ", " : "")
                                                    : put_key(out, group->names[i]),
                           group->items[i]);
        }
        g_string_append_c(out, value.kind == VALUE_LIST ? ']' : '}');
    } else {
        g_string_append(out, "null");
    }
}

static void put_csv_value(GString *out, struct value value)
{
    if (value.kind == VALUE_TEXT) {
        put_csv_text(out, value.text);
    } else if (value.kind == VALUE_LIST || value.kind == VALUE_RECORD) {
        g_autoptr(GString) json = g_string_new(NULL);
        put_json_value(json, value);
        put_csv_text(out, json->str);
    } else if (value.kind >= VALUE_INTEGER) {
        put_json_value(out, value);
    }
}

static void put_member(GString *out, const char *name, struct value value)
{
    put_json_value(put_key(out, name), value);
}

static void put_quality(GString *out, const struct quality *quality)
{
    g_string_append(put_key(out, "truncated"), quality->damage.is_truncated ? "true" : "false");
    put_member(out, "lost_events", integer_value(quality->damage.lost_events));
    put_member(out, "damaged_blocks", integer_value(quality->damage.damaged_blocks));
    put_member(out, "damaged_events", integer_value(quality->damage.damaged_events));
    put_member(out, "first_damage", text_value(quality->damage.first_cause));
    put_member(out, "broken_percent", quality->broken_percent);
    put_member(out, "unnamed_percent", quality->unnamed_percent);
    g_string_append(put_key(out, "estimated"), quality->is_estimated ? "true" : "false");
    put_member(out, "clock", text_value(quality->clock));
    put_member(out, "not_recorded", text_value(quality->not_recorded));
    g_string_append_c(put_key(out, "notes"), '[');
    for (size_t i = 0; i < quality->notes.count; i++)
        put_json_text(g_string_append(out, i > 0 ? ", " : ""), quality->notes.items[i]);
    g_string_append_c(out, ']');
}

static void write_out(GString *text, FILE *out)
{
    fwrite(text->str, 1, text->len, out);
    g_string_truncate(text, 0);
}

static void print_json_rows(GString *text, const struct result *result, FILE *out)
{
    g_autofree struct value *values = g_new(struct value, result->columns.count);
    g_string_append_c(text, '[');
    for (size_t row = 0; row < result->row_count && !ferror(out); row++) {
        result_read_row(result, row, values);
        g_string_append(text, row > 0 ? ",\n  {" : "\n  {");
        for (size_t i = 0; i < result->columns.count; i++)
            put_member(text, result->columns.items[i].name, values[i]);
        write_out(g_string_append_c(text, '}'), out);
    }
    g_string_append_c(text, ']');
}

void print_json(const struct result *result, FILE *out)
{
    g_autoptr(GString) text = g_string_new("{\"quality\": {");
    put_quality(text, &result->quality);
    g_string_append(text, "},\n \"summary\": {");
    for (size_t i = 0; i < result->summary.count; i++)
        put_member(text, result->summary.items[i].column.name, result->summary.items[i].value);
    for (size_t i = 0; i < result->parts.count; i++) {
        const struct result_part *part = &result->parts.items[i];
        if (part->name)
            print_json_rows(put_key(text, part->name), part->table, out);
    }
    print_json_rows(g_string_append(text, "},\n \"rows\": "), result, out);
    write_out(g_string_append(text, "}\n"), out);
}

void print_csv(const struct result *result, FILE *out)
{
    size_t count = result->columns.count;
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s%c", result->columns.items[i].name, i + 1 < count ? ',' : '\n');

    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree struct value *values = g_new(struct value, count);
    for (size_t row = 0; row < result->row_count && !ferror(out); row++) {
        result_read_row(result, row, values);
        for (size_t i = 0; i < count; i++) {
            put_csv_value(text, values[i]);
            g_string_append_c(text, i + 1 < count ? ',' : '\n');
        }
        write_out(text, out);
    }
}
