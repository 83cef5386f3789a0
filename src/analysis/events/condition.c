#include "analysis/events/condition.h"

#include "analysis/events/datum_text.h"
#include "base/near_names.h"

#include <math.h>

// A longer one comes before its own beginning.
static const struct {
    const char *text;
    enum comparison comparison;
    bool is_negated;
} operators[] = {
    {"==", COMPARE_EQUAL},    {"!=", COMPARE_EQUAL, true}, {"<=", COMPARE_AT_MOST},
    {">=", COMPARE_AT_LEAST}, {"!~", COMPARE_MATCH, true}, {"=", COMPARE_EQUAL},
    {"<", COMPARE_LESS},      {">", COMPARE_GREATER},      {"~", COMPARE_MATCH},
};

static bool number_parse(const char *text, long double *number)
{
    bool is_negative = *text == '-';
    const char *digits = text + is_negative;
    bool is_hex = g_ascii_strncasecmp(digits, "0x", 2) == 0;
    guint64 whole = 0;
    if (g_ascii_string_to_unsigned(digits + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, UINT64_MAX,
                                   &whole, NULL)) {
        *number = is_negative ? -(long double)whole : (long double)whole;
        return true;
    }
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && *end == '\0';
}

// All but its pattern.
static bool parts_parse(struct condition *condition, const char *option, const char *key_prefix,
                        const char *text, GError **error)
{
    size_t length = strcspn(text, "=!<>~"), found = 0;
    while (found < G_N_ELEMENTS(operators) &&
           !g_str_has_prefix(text + length, operators[found].text))
        found++;
    g_autofree char *name = g_strstrip(g_strndup(text, length));
    *condition = (struct condition){0};
    g_autofree char *key = g_strconcat(key_prefix, name, NULL);
    event_key_init(&condition->key, key);
    if (found == G_N_ELEMENTS(operators) || *name == '\0')
        return fail_usage(error,
                          "%s takes a field, one of = != < <= > >= ~ !~, and a value, as in "
                          "'Depth>=2'; not '%s'",
                          option, text);

    char *value = g_strstrip(
        arena_text(&condition->key.arena, text + length + strlen(operators[found].text)));
    if (*value != '\0' && strchr("=<>~", *value))
        return fail_usage(
            error,
            "'%s' has no such comparison; put a value that starts with '%c' in double quotes", text,
            *value);
    size_t size = strlen(value);
    if (size >= 2 && value[0] == '"' && value[size - 1] == '"') {
        value[size - 1] = '\0';
        value++;
    }
    condition->comparison = operators[found].comparison;
    condition->is_negated = operators[found].is_negated;
    condition->text = value;
    condition->is_number = number_parse(value, &condition->number);
    condition->real = (double)condition->number;
    return true;
}

bool condition_parse(struct condition *condition, const char *text, GError **error)
{
    return parts_parse(condition, "--where", "", text, error) &&
           (condition->comparison != COMPARE_MATCH ||
            pattern_new(condition->text, &condition->pattern, error));
}

bool condition_parse_live(struct condition *condition, const char *text, GError **error)
{
    return parts_parse(condition, "FieldFilter", FIELD_PREFIX, text, error) &&
           (condition->comparison != COMPARE_MATCH ||
            pattern_new_live(condition->text, true, &condition->pattern, error));
}

void condition_deinit(struct condition *condition)
{
    event_key_deinit(&condition->key);
    pattern_free(condition->pattern);
}

static const struct value_names *names_of(const struct event_field *field)
{
    static const char *const words[] = {"false", "true"};
    static const struct value_names booleans = {words, G_N_ELEMENTS(words)};
    return field_class_of(field) == CLASS_BOOLEAN ? &booleans : field->names;
}

// The number that the condition's value stands for in a numeric field.
static bool wanted_number(const struct condition *condition, const struct event_field *field,
                          long double *number)
{
    *number = field_class_of(field) == CLASS_REAL ? condition->real : condition->number;
    const struct value_names *names = names_of(field);
    for (size_t i = 0; !condition->is_number && names && i < names->count; i++) {
        if (names->names[i] && g_ascii_strcasecmp(names->names[i], condition->text) == 0) {
            *number = (long double)i;
            return true;
        }
    }
    return condition->is_number;
}

bool condition_bind(struct condition *condition, const struct event_type *type)
{
    const struct event_field *field = event_key_bind(&condition->key, type);
    if (!field)
        return false;
    long double number = 0;
    enum field_class class = field_class_of(field);
    condition->is_comparable |= condition->pattern || class == CLASS_TEXT ||
                                (class != CLASS_STRUCT && wanted_number(condition, field, &number));
    if (!condition->field || field->names)
        condition->field = field;
    return true;
}

bool condition_verify(const struct condition *condition, GError **error)
{
    const struct event_field *field = condition->field;
    if (!field || condition->is_comparable)
        return true;
    const char *label = condition->key.label;
    if (field->type == FIELD_STRUCT)
        return fail_with(error, "%s is a struct; compare a member, as in %s.MEMBER", label, label);
    const struct value_names *names = names_of(field);
    if (!names)
        return fail_with(error, "%s is a number, and '%s' is not", label, condition->text);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; i < names->count; i++) {
        if (names->names[i])
            g_ptr_array_add(known, (void *)names->names[i]);
    }
    g_autofree char *near = near_names(condition->text, known);
    return fail_with(error, "%s has no value called '%s'; the nearest are %s", label,
                     condition->text, near);
}

static bool numbers_compare(enum comparison comparison, long double a, long double b)
{
    switch (comparison) {
    case COMPARE_LESS:
        return a < b;
    case COMPARE_AT_MOST:
        return a <= b;
    case COMPARE_GREATER:
        return a > b;
    case COMPARE_AT_LEAST:
        return a >= b;
    default:
        return a == b || (isnan(a) && isnan(b));
    }
}

// Some providers write numbers as text, so text is less or greater than a number as a number is.
static bool text_passes(const struct condition *condition, const char *text)
{
    long double number = 0;
    if (condition->is_number && condition->comparison != COMPARE_EQUAL)
        return number_parse(text, &number) &&
               numbers_compare(condition->comparison, number, condition->number);
    return numbers_compare(condition->comparison, g_ascii_strcasecmp(text, condition->text), 0);
}

static long double number_of(const struct datum *datum)
{
    switch (field_class_of(datum->field)) {
    case CLASS_SIGNED:
        return (long double)(int64_t)datum->value.number;
    case CLASS_REAL:
        return datum_real(datum);
    case CLASS_BOOLEAN:
        return datum->value.number != 0;
    default:
        return (long double)datum->value.number;
    }
}

static bool datum_passes(struct condition *condition, struct decoder *decoder,
                         const struct datum *datum, GError **error)
{
    bool is_match = false;
    if (condition->pattern)
        return pattern_match(condition->pattern, datum_text(decoder, datum), &is_match, error) &&
               is_match;
    if (field_class_of(datum->field) == CLASS_TEXT)
        return text_passes(condition, datum_text(decoder, datum));
    long double wanted = 0;
    return wanted_number(condition, datum->field, &wanted) &&
           numbers_compare(condition->comparison, number_of(datum), wanted);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static bool any_passes(struct condition *condition, struct decoder *decoder, struct data data,
                       GError **error)
{
    for (size_t i = 0; i < data.count && !*error; i++) {
        const struct datum *datum = &data.items[i];
        if (datum_has_parts(datum)
                ? any_passes(condition, decoder, decoder_parts(decoder, datum), error)
                : datum_passes(condition, decoder, datum, error))
            return true;
    }
    return false;
}

bool condition_holds(struct condition *condition, const struct trace *trace,
                     struct decoder *decoder, GError **error)
{
    struct data data = event_key_read(&condition->key, trace, decoder);
    if (decoder->is_decoded && decoder->fit == FIT_NONE && condition->key.property == PROPERTY_NONE)
        return false;
    return any_passes(condition, decoder, data, error) != condition->is_negated && !*error;
}
