#include "export/data_text.h"

#include "base/digits.h"

enum {
    ESCAPE_BYTES = 6, // the most that one byte of text turns into
    PUNCTUATION_BYTES = 16,
    LEAD_BYTES = 48,
    LEAD_LIMIT = 16,
};

typedef int8_t byte_lanes __attribute__((vector_size(16)));
typedef uint64_t word_lanes __attribute__((vector_size(16)));

static inline char *room(byte_buffer *out, size_t size)
{
    vector_reserve(out, out->count + size + PUNCTUATION_BYTES);
    return (char *)out->items + out->count;
}

static inline void end_at(byte_buffer *out, const char *at)
{
    out->count = (size_t)(at - (char *)out->items);
}

static inline bool is_special(word_lanes words, int8_t first, int8_t second)
{
    byte_lanes lanes = (byte_lanes)words; // bytes past ASCII are negative
    words = (word_lanes)((lanes < ' ') | (lanes == 0x7f) | (lanes == '"') | (lanes == first) |
                         (lanes == second));
    return words[0] | words[1];
}

// Copies text that is printable ASCII without a quote or either character, as nearly all is. Pieces
// overlap rather than reach past its end.
static inline bool copy_plain(char *to, const char *text, size_t size, int8_t first, int8_t second)
{
    word_lanes words;
    if (size >= sizeof words) {
        for (size_t next = 0; next < size; next += sizeof words) {
            size_t at = MIN(next, size - sizeof words);
            memcpy(&words, text + at, sizeof words);
            memcpy(to + at, &words, sizeof words);
            if (is_special(words, first, second))
                return false;
        }
        return true;
    }
    uint64_t head = 0x2020202020202020, tail = head;
    if (size >= 8) {
        memcpy(to, memcpy(&head, text, 8), 8);
        memcpy(to + size - 8, memcpy(&tail, text + size - 8, 8), 8);
    } else if (size >= 4) {
        memcpy(to, memcpy(&head, text, 4), 4);
        memcpy(to + size - 4, memcpy(&tail, text + size - 4, 4), 4);
    } else {
        for (size_t i = 0; i < size; i++)
            head = head << 8 | (uint8_t)(to[i] = text[i]);
    }
    return !is_special((word_lanes){head, tail}, first, second);
}

// In a CSV cell, each quote is written twice.
static inline char *put_quote(char *at, bool in_cell)
{
    at[0] = at[1] = '"';
    return at + 1 + in_cell;
}

static char *put_code(char *at, char letter, gunichar code, int digits)
{
    *at++ = '\\';
    *at++ = letter;
    while (digits-- > 0)
        *at++ = "0123456789abcdef"[code >> 4 * digits & 15];
    return at;
}

static char *put_json_escaped(char *at, const char *text, bool in_cell)
{
    while (*text) {
        if (g_ascii_isprint(*text)) {
            if (*text == '"' || *text == '\\')
                *at++ = '\\';
            if (*text == '"' && in_cell)
                *at++ = '"';
            *at++ = *text++;
            continue;
        }
        gunichar code = g_utf8_get_char_validated(text, -1);
        bool is_valid = g_unichar_validate(code);
        text = is_valid ? g_utf8_next_char(text) : text + 1;
        if (is_valid && code > 0xffff) {
            at = put_code(at, 'u', 0xd7c0 + (code >> 10), 4);
            code = 0xdc00 + (code & 0x3ff);
        }
        at = code == '\n' ? stpcpy(at, "\\n") : put_code(at, 'u', is_valid ? code : 0xfffd, 4);
    }
    return at;
}

static inline void put_json_text(byte_buffer *out, const char *text, bool in_cell)
{
    size_t size = strlen(text);
    char *at = put_quote(room(out, size * ESCAPE_BYTES), in_cell);
    at = copy_plain(at, text, size, '\\', '\\') ? at + size : put_json_escaped(at, text, in_cell);
    end_at(out, put_quote(at, in_cell));
}

static inline char *put_scalar(char *at, struct value value)
{
    switch (value.kind) {
    case VALUE_INTEGER:
        return digits_put(at, value.integer);
    case VALUE_NUMBER:
        return digits_put_fixed(at, value.number);
    case VALUE_SIGNED:
        return digits_put_signed(at, value.signed_integer);
    case VALUE_REAL:
        return digits_put_real(at, value.number);
    case VALUE_HEX:
        return digits_put_hex(at, value.integer);
    case VALUE_BOOLEAN:
        return stpcpy(at, value.integer ? "true" : "false");
    default:
        return stpcpy(at, "null");
    }
}

static inline char *put_json_scalar(char *at, struct value value, bool in_cell)
{
    if (value.kind == VALUE_HEX)
        return put_quote(digits_put_hex(put_quote(at, in_cell), value.integer), in_cell);
    if (value.kind == VALUE_INTEGER)
        return digits_put(at, value.integer);
    if (value.kind == VALUE_REAL && !isfinite(value.number))
        return put_quote(put_scalar(put_quote(at, in_cell), value), in_cell);
    return put_scalar(at, value);
}

// All that comes before a member's value.
struct lead {
    char text[LEAD_BYTES];
    size_t size;
};

static bool leads_spell(byte_buffer *scratch, const struct value_group *record, bool in_cell,
                        struct lead *leads)
{
    for (size_t k = 0, start = scratch->count; k < record->count; k++) {
        put_plain(scratch, k > 0 ? ", " : "{");
        put_json_text(scratch, record->names[k], in_cell);
        put_plain(scratch, ": ");
        leads[k].size = scratch->count - start;
        scratch->count = start;
        if (leads[k].size > LEAD_BYTES)
            return false;
        memcpy(leads[k].text, scratch->items + start, leads[k].size);
    }
    return true;
}

// Writes the list's first records that share their names and hold only numbers, and gives how many
// there are. Such lists run to millions of records, so the names are spelled once.
static size_t put_json_table(byte_buffer *out, const struct value_group *list, bool in_cell)
{
    if (list->count < 2 || list->items[0].kind != VALUE_RECORD)
        return 0;
    const struct value_group *first = list->items[0].group;
    struct lead leads[LEAD_LIMIT];
    size_t width = first->count, row = 0;
    if (width == 0 || width > LEAD_LIMIT || !leads_spell(out, first, in_cell, leads))
        return 0;
    for (; row < list->count && list->items[row].kind == VALUE_RECORD; row++) {
        const struct value_group *record = list->items[row].group;
        if (record->names != first->names || record->count != width)
            break;
        char *at = room(out, width * (LEAD_BYTES + DIGITS_ROOM));
        at = (char *)memcpy(at, (char[]){',', ' '}, 2) + (row > 0 ? 2 : 0);
        const struct value *items = record->items;
        for (size_t k = 0; k < width; k++) {
            if (items[k].kind >= VALUE_TEXT)
                return row;
            memcpy(at, leads[k].text, LEAD_BYTES);
            at = put_json_scalar(at + leads[k].size, items[k], in_cell);
        }
        *at = '}';
        end_at(out, at + 1);
    }
    return row;
}

// NOLINTNEXTLINE(misc-no-recursion): values nest no deeper than layouts
static void put_json_value(byte_buffer *out, struct value value, bool in_cell)
{
    if (value.kind == VALUE_TEXT) {
        put_json_text(out, value.text, in_cell);
    } else if (value.kind == VALUE_LIST || value.kind == VALUE_RECORD) {
        const struct value_group *group = value.group;
        vector_push(out, value.kind == VALUE_LIST ? '[' : '{');
        size_t done = value.kind == VALUE_LIST ? put_json_table(out, group, in_cell) : 0;
        for (size_t i = done; i < group->count; i++) {
            if (i > 0)
                put_plain(out, ", ");
            if (value.kind == VALUE_RECORD) {
                put_json_text(out, group->names[i], in_cell);
                put_plain(out, ": ");
            }
            put_json_value(out, group->items[i], in_cell);
        }
        vector_push(out, value.kind == VALUE_LIST ? ']' : '}');
    } else {
        end_at(out, put_json_scalar(room(out, DIGITS_ROOM), value, in_cell));
    }
}

void put_json(byte_buffer *out, struct value value)
{
    put_json_value(out, value, false);
}

static char *put_csv_escaped(char *at, const char *text)
{
    while (*text) {
        if (g_ascii_isprint(*text)) {
            if (*text == '"')
                *at++ = '"';
            *at++ = *text++;
            continue;
        }
        gunichar code = g_utf8_get_char_validated(text, -1);
        if (code < 0x80 || !g_unichar_validate(code)) {
            at = put_code(at, 'x', (uint8_t)*text++, 2);
            continue;
        }
        GUnicodeType type = g_unichar_type(code);
        if (type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
            type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR)
            at = code > 0xffff ? put_code(at, 'U', code, 8) : put_code(at, 'u', code, 4);
        else
            at += g_unichar_to_utf8(code, at);
        text = g_utf8_next_char(text);
    }
    return at;
}

static void put_csv_text(byte_buffer *out, const char *text)
{
    size_t size = strlen(text);
    char *at = room(out, size * ESCAPE_BYTES);
    const char *first = text;
    while (*first == ' ')
        first++;
    bool is_formula = *first == '=' || *first == '+' || *first == '-' || *first == '@';
    if (!is_formula && copy_plain(at, text, size, ',', ';')) {
        out->count += size;
        return;
    }
    const char *quote = strpbrk(text, ",;\"") ? "\"" : "";
    end_at(out,
           stpcpy(put_csv_escaped(stpcpy(stpcpy(at, quote), is_formula ? "'" : ""), text), quote));
}

void put_csv(byte_buffer *out, struct value value)
{
    if (value.kind == VALUE_TEXT) {
        put_csv_text(out, value.text);
    } else if (value.kind == VALUE_LIST || value.kind == VALUE_RECORD) {
        vector_push(out, '"');
        put_json_value(out, value, true);
        vector_push(out, '"');
    } else if (value.kind >= VALUE_INTEGER) {
        end_at(out, put_scalar(room(out, DIGITS_ROOM), value));
    }
}
