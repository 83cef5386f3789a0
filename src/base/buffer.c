#include "base/buffer.h"

#include <unicode/ustring.h>

void buffer_put_utf16z(byte_buffer *out, const char *text)
{
    int32_t size = (int32_t)strlen(text);
    g_autofree UChar *units = g_new0(UChar, size + 1);
    int32_t count = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8WithSub(units, size + 1, &count, text, size, 0xfffd, NULL, &status);
    buffer_put(out, (struct bytes){(const uint8_t *)units, (count + 1) * sizeof(UChar)});
}
