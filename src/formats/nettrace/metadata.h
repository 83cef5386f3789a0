// The records that describe a stream and its event types, in each version's encoding.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/cursor.h"
#include "formats/nettrace/records.h"

// A version 6 string. Results live in the arena, here and below.
const char *nettrace_string_read(struct cursor *in, struct arena *arena);
void nettrace_string_write(byte_buffer *out, const char *text);

// `header->version` says which encoding to expect.
bool nettrace_header_read(struct bytes body, struct arena *arena, struct nettrace_header *header);
void nettrace_header_write(byte_buffer *out, const struct nettrace_header *header);

// One version 6 row without its size, or the payload of an older version's metadata event.
bool nettrace_metadata_read(uint32_t version, struct bytes row, struct arena *arena, uint32_t *id,
                            struct nettrace_metadata *metadata);

// One version 6 row, with its size. The fields are left out if they would not fit.
void nettrace_metadata_write(byte_buffer *out, uint32_t id,
                             const struct nettrace_metadata *metadata);

struct nettrace_field {
    const char *name;
    enum nettrace_type_code type;
};

// The FieldDescriptions of plain fields.
void nettrace_fields_write(byte_buffer *out, const struct nettrace_field *fields, size_t count);
