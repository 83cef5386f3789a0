#include "base/text.h"

#include <unicode/ustring.h>

char *text_from_utf8(struct arena *arena, struct bytes text)
{
    g_autofree char *valid =
        g_utf8_make_valid(text.size > 0 ? (const char *)text.data : "", (gssize)text.size);
    return arena_text(arena, valid);
}

char *text_from_utf16(struct arena *arena, struct bytes text)
{
    if (text.size < sizeof(UChar))
        return arena_text(arena, "");
    int32_t count = (int32_t)MIN(text.size / sizeof(UChar), INT32_MAX / 4);
    g_autofree UChar *aligned = g_memdup2(text.data, text.size);
    g_autofree char *utf8 = g_malloc((size_t)count * 3 + 1);
    UErrorCode status = U_ZERO_ERROR;
    u_strToUTF8WithSub(utf8, count * 3 + 1, NULL, aligned, count, 0xfffd, NULL, &status);
    return arena_text(arena, utf8);
}

const char *text_file_name(const char *path)
{
    const char *name = path;
    for (const char *at = path; *at; at++) {
        if (*at == '/' || *at == '\\')
            name = at + 1;
    }
    return name;
}

void text_group_thousands(GString *number)
{
    size_t first_digit = number->str[0] == '-';
    for (size_t at = strcspn(number->str, "."); at > first_digit + 3; at -= 3)
        g_string_insert_c(number, (gssize)at - 3, ',');
}
