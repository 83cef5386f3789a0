// A tracepoint's format file, and the fields of its raw data: see the kernel's trace/events.rst.
#pragma once

#include "base/error.h"
#include "base/intern.h"

enum field_storage {
    STORED_IN_PLACE,
    STORED_AT_OFFSET,   // __data_loc: 16 bits of offset in the data, then 16 of size
    STORED_AT_DISTANCE, // __rel_loc: the offset counts from the end of those 32 bits
    STORED_TO_END,      // an array without a length
};

struct tracepoint_field {
    const char *name;
    uint32_t offset, size;
    uint32_t element_size; // 1, 2, 4 or 8
    enum field_storage storage;
    bool is_signed, is_array, is_text;
};

// Zeroed, it is empty.
typedef struct tracepoint_format {
    uint32_t id;
    VECTOR(struct tracepoint_field) fields; // without the common ones
    struct arena arena;
} tracepoint_format;

void tracepoint_format_deinit(struct tracepoint_format *format);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tracepoint_format, tracepoint_format_deinit)

void tracepoint_format_parse(struct tracepoint_format *format, const char *text);

// `name` is "SUBSYSTEM:EVENT". False if it cannot be read.
bool tracepoint_format_load(struct tracepoint_format *format, const char *name);

// Says why that failed, for the value `wish` of --kernel-events. It is always false.
bool tracepoint_refuse(const char *name, const char *wish, GError **error);

// A field that the format lacks gives no bytes, as does data that is too short. Text comes without
// its terminator.
struct bytes tracepoint_field_bytes(const struct tracepoint_field *field, struct bytes raw);
struct bytes tracepoint_bytes(const struct tracepoint_format *format, const char *name,
                              struct bytes raw);

// Of a field that is one number, not sign-extended.
uint64_t tracepoint_number(const struct tracepoint_format *format, const char *name,
                           struct bytes raw);
