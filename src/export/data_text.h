// Values spelled as JSON and as CSV cells. Nothing is allocated but the buffer's growth.
#pragma once

#include "base/buffer.h"
#include "query/result.h"

static inline void put_plain(byte_buffer *out, const char *text)
{
    buffer_put(out, bytes_of_text(text));
}

// All ASCII, so that no terminal acts on it. What JSON has no number for is text: "NaN".
void put_json(byte_buffer *out, struct value value);

// A list or a record is its JSON. Text that a spreadsheet would take for a formula gets a leading
// apostrophe, and what printable_copy spells out is spelled out.
void put_csv(byte_buffer *out, struct value value);
