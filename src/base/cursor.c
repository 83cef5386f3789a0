#include "base/cursor.h"

// Whether any of the four 16-bit lanes is zero.
static bool has_zero_unit(uint64_t units)
{
    return (units - 0x0001000100010001) & ~units & 0x8000800080008000;
}

struct bytes cursor_utf16z(struct cursor *in)
{
    // Method signatures run to hundreds of characters, and a rundown has tens of thousands.
    struct cursor ahead = *in;
    for (struct cursor next = ahead; !has_zero_unit(cursor_u64(&next));)
        ahead = next;
    while (cursor_u16(&ahead) != 0)
        continue;
    struct bytes text = {in->at, ahead.failed ? 0 : in->left - ahead.left - 2};
    *in = ahead;
    return text;
}
