#include "base/printable.h"

#include <stdbool.h>
#include <string.h>

static bool is_unprintable(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *printable_copy(const char *text)
{
    GString *out = g_string_sized_new(strlen(text));
    while (*text) {
        if (g_ascii_isprint(*text)) {
            g_string_append_c(out, *text++);
            continue;
        }
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (character < 0x80 || !g_unichar_validate(character)) {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
            continue;
        }
        if (is_unprintable(character))
            g_string_append_printf(out, character > 0xffff ? "\\U%08x" : "\\u%04x", character);
        else
            g_string_append_unichar(out, character);
        text = g_utf8_next_char(text);
    }
    return g_string_free(out, false);
}

size_t printable_character_width(const char *at)
{
    if ((unsigned char)*at < 0x80)
        return 1;
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

size_t printable_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += printable_character_width(text);
    return width;
}

char *printable_cut(const char *text, size_t width, size_t tail_width)
{
    size_t left = printable_width(text);
    if (left <= width)
        return g_strdup(text);
    const char *tail = text;
    for (; left > tail_width || (*tail && printable_character_width(tail) == 0);
         tail = g_utf8_next_char(tail))
        left -= printable_character_width(tail);
    const char *head_end = text;
    for (size_t used = left + 1; used + printable_character_width(head_end) <= width;
         head_end = g_utf8_next_char(head_end))
        used += printable_character_width(head_end);
    return g_strdup_printf("%.*s" ELLIPSIS "%s", (int)(head_end - text), text, tail);
}
