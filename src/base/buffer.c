#include "base/buffer.h"

#include <unicode/ustring.h>

void buffer_put_utf16z(byte_buffer *out, const char *text)
{
    int32_t size = (int32_t)strlen(text);
    if (g_str_is_ascii(text)) {
        vector_reserve(out, out->count + (size + 1) * sizeof(UChar));
        for (int32_t i = 0; i <= size; i++)
            buffer_put_unsigned(out, (uint8_t)text[i], sizeof(UChar));
        return;
    }
    g_autofree UChar *units = g_new0(UChar, size + 1);
    int32_t count = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8WithSub(units, size + 1, &count, text, size, 0xfffd, NULL, &status);
    buffer_put(out, (struct bytes){(const uint8_t *)units, (count + 1) * sizeof(UChar)});
}
