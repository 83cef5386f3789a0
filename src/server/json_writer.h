// Writing JSON for the page. Commas follow from what the buffer ends with.
#pragma once

#include "export/data_text.h"

// Begins an item of the open list, or a member of the open object. They give `out`.
byte_buffer *begin_item(byte_buffer *out);
byte_buffer *begin_member(byte_buffer *out, const char *name);

// As put_json, but an integer that JavaScript would round is text.
void put_exact(byte_buffer *out, struct value value);

void put_exact_member(byte_buffer *out, const char *name, struct value value);
void put_text_member(byte_buffer *out, const char *name, const char *text); // NULL is null
void put_flag_member(byte_buffer *out, const char *name, bool flag);
