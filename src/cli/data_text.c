#include "cli/data_text.h"

#include "base/digits.h"

enum {
    ESCAPE_BYTES = 6, // the most that one byte of text turns into
    PUNCTUATION_BYTES = 16,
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

// NOLINTNEXTLINE(misc-no-recursion): values nest no deeper than layouts
static void put_json_value(byte_buffer *out, struct value value, bool in_cell)
{
    if (value.kind == VALUE_TEXT) {
        put_json_text(out, value.text, in_cell);
    } else if (value.kind == VALUE_LIST || value.kind == VALUE_RECORD) {
        const struct value_group *group = value.group;
        vector_push(out, value.kind == VALUE_LIST ? '[' : '{');
        for (size_t i = 0; i < group->count; i++) {
            if (i > 0)
                put_plain(out, ", ");
            if (value.kind == VALUE_RECORD) {
                put_json_text(out, group->names[i], in_cell);
                put_plain(out, ": ");
            }
            put_json_value(out, group->items[i], in_cell);
        }
        vector_push(out, value.kind == VALUE_LIST ? ']' : '}');
    } else if (value.kind == VALUE_HEX || (value.kind == VALUE_REAL && !isfinite(value.number))) {
        end_at(out,
               put_quote(put_scalar(put_quote(room(out, DIGITS_ROOM), in_cell), value), in_cell));
    } else {
        end_at(out, put_scalar(room(out, DIGITS_ROOM), value));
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
