#include "analysis/events/datum_text.h"

#include "base/digits.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#define REPLACEMENT "\xef\xbf\xbd"
#define SECONDS_FROM_1601_TO_1970 11644473600

enum {
    SPELLING_ROOM = 64, // for all that is not text in the payload
    TICKS_PER_SECOND = 10000000,
};

typedef uint16_t unit_lanes __attribute__((vector_size(16)));
typedef uint64_t word_lanes __attribute__((vector_size(16)));
typedef uint8_t narrow_lanes __attribute__((vector_size(8)));

double datum_real(const struct datum *datum)
{
    double number = field_number(datum->field->type, datum->value);
    return datum->field->type == FIELD_F32 ? digits_widen((float)number) : number;
}

// Takes eight units if all are ASCII and none is zero.
static inline bool ascii_run_put(char *out, const uint8_t *in)
{
    unit_lanes units;
    memcpy(&units, in, sizeof units);
    narrow_lanes narrow = __builtin_convertvector(units, narrow_lanes);
    memcpy(out, &narrow, sizeof narrow);
    word_lanes others = (word_lanes)((units | (units - 1)) & 0xff80);
    return !(others[0] | others[1]);
}

static char *utf16_put(char *out, struct bytes text)
{
    struct cursor in = cursor_over(text);
    while (in.left >= 2) {
        if (in.left >= sizeof(unit_lanes) && ascii_run_put(out, in.at)) {
            cursor_skip(&in, sizeof(unit_lanes));
            out += sizeof(narrow_lanes);
            continue;
        }
        gunichar code = cursor_u16(&in);
        if (code > 0 && code < 0x80) {
            *out++ = (char)code;
            continue;
        }
        struct cursor ahead = in;
        gunichar low = cursor_u16(&ahead);
        if (code >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
            in = ahead;
        }
        out += g_unichar_to_utf8(code > 0 && g_unichar_validate(code) ? code : 0xfffd, out);
    }
    return out;
}

static char *utf8_put(char *out, struct bytes text)
{
    const char *at = (const char *)text.data, *valid_end = NULL;
    for (size_t left = text.size; left > 0; at = valid_end + 1) {
        bool is_valid = g_utf8_validate_len(at, left, &valid_end);
        out = mempcpy(out, at, (size_t)(valid_end - at));
        if (is_valid)
            break;
        out = stpcpy(out, REPLACEMENT);
        left -= (size_t)(valid_end - at) + 1;
    }
    return out;
}

// One character, or an array of them, which zeros may pad.
static char *characters_put(char *out, const struct datum *datum)
{
    size_t unit = datum->field->type == FIELD_CHAR16 ? 2 : 1;
    struct bytes text = datum->field->repeat != REPEAT_NONE
                            ? datum->value.text
                            : (struct bytes){(const uint8_t *)&datum->value.number, unit};
    while (text.size >= unit && text.data[text.size - 1] == 0 && text.data[text.size - unit] == 0)
        text.size -= unit;
    return unit == 2 ? utf16_put(out, text) : utf8_put(out, text);
}

static char *byte_put(char *out, uint8_t byte)
{
    *out++ = "0123456789abcdef"[byte >> 4];
    *out++ = "0123456789abcdef"[byte & 15];
    return out;
}

// Its first three parts are little-endian.
static char *guid_put(char *out, const uint8_t *guid)
{
    static const uint8_t order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t i = 0; i < sizeof order; i++) {
        if (i >= 4 && i <= 10 && i % 2 == 0)
            *out++ = '-';
        out = byte_put(out, guid[order[i]]);
    }
    return out;
}

static char *time_put(char *out, struct bytes time)
{
    struct cursor in = cursor_over(time);
    struct tm parts = {0};
    uint64_t ticks = 0;
    if (time.size == sizeof ticks) {
        ticks = cursor_u64(&in);
        gmtime_r(&(time_t){(time_t)(ticks / TICKS_PER_SECOND) - SECONDS_FROM_1601_TO_1970}, &parts);
        ticks %= TICKS_PER_SECOND;
    } else {
        parts.tm_year = cursor_u16(&in) - 1900;
        parts.tm_mon = cursor_u16(&in) - 1;
        parts.tm_wday = cursor_u16(&in);
        parts.tm_mday = cursor_u16(&in);
        parts.tm_hour = cursor_u16(&in);
        parts.tm_min = cursor_u16(&in);
        parts.tm_sec = cursor_u16(&in);
        ticks = cursor_u16(&in) * (uint64_t)(TICKS_PER_SECOND / 1000);
    }
    return out + g_snprintf(out, SPELLING_ROOM, "%04d-%02d-%02dT%02d:%02d:%02d.%07" PRIu64 "Z",
                            parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour,
                            parts.tm_min, parts.tm_sec, ticks);
}

static char *text_put(char *out, const struct datum *datum)
{
    switch (datum->field->type) {
    case FIELD_UTF16:
        return utf16_put(out, datum->value.text);
    case FIELD_CHAR8:
    case FIELD_CHAR16:
        return characters_put(out, datum);
    case FIELD_GUID:
        return guid_put(out, datum->value.text.data);
    case FIELD_SYSTEM_TIME:
    case FIELD_DATE_TIME:
        return time_put(out, datum->value.text);
    default:
        return utf8_put(out, datum->value.text);
    }
}

static char *datum_put(char *out, const struct datum *datum)
{
    switch (field_class_of(datum->field)) {
    case CLASS_UNSIGNED:
        return digits_put(out, datum->value.number);
    case CLASS_SIGNED:
        return digits_put_signed(out, (int64_t)datum->value.number);
    case CLASS_HEX:
        return digits_put_hex(out, datum->value.number);
    case CLASS_BOOLEAN:
        return stpcpy(out, datum->value.number ? "true" : "false");
    case CLASS_REAL:
        return digits_put_real(out, datum_real(datum));
    default:
        return text_put(out, datum);
    }
}

const char *datum_text(struct decoder *decoder, const struct datum *datum)
{
    const char *name = value_name(datum->field->names, datum->value.number);
    if (name)
        return name;
    char *text =
        decoder_alloc(decoder, datum->value.text.size * strlen(REPLACEMENT) + SPELLING_ROOM);
    *datum_put(text, datum) = '\0';
    return text;
}

const char *bytes_text(struct decoder *decoder, struct bytes bytes)
{
    char *text = decoder_alloc(decoder, 2 * bytes.size + 1), *at = text;
    for (size_t i = 0; i < bytes.size; i++)
        at = byte_put(at, bytes.data[i]);
    *at = '\0';
    return text;
}

static void append(byte_buffer *out, const char *text)
{
    buffer_put(out, bytes_of_text(text));
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static void data_spell(struct decoder *decoder, struct data data, bool is_list, byte_buffer *out)
{
    for (const struct datum *datum = data.items; datum < data.items + data.count; datum++) {
        append(out, datum == data.items ? "" : is_list ? ", " : " ");
        if (!is_list) {
            append(out, datum->field->name);
            append(out, "=");
        }
        if (!datum_has_parts(datum)) {
            append(out, datum_text(decoder, datum));
            continue;
        }
        append(out, "[");
        data_spell(decoder, decoder_parts(decoder, datum), datum->is_list, out);
        append(out, "]");
    }
}

void event_spell(struct decoder *decoder, byte_buffer *out)
{
    append(out, decoder->event->type->provider);
    append(out, "/");
    append(out, decoder->event->type->name);
    append(out, " ");
    if (decoder_fields(decoder).count > 0)
        data_spell(decoder, decoder->fields, false, out);
    if (decoder->fit != FIT_EXACT) {
        append(out, " ");
        append(out, bytes_text(decoder, decoder->rest));
    }
    vector_push(out, 0);
}
