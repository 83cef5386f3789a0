#include "cli/perfview/keyword_sets.h"

static bool term_parse(const struct keyword_family *family, const char *term, uint64_t *bits,
                       GError **error)
{
    bool has_prefix = g_ascii_strncasecmp(term, "0x", 2) == 0;
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(term + (has_prefix ? 2 : 0),
                                    has_prefix || family->is_hexadecimal ? 16 : 10, 0, UINT64_MAX,
                                    &number, NULL))
        return family->parse_name(term, bits, error);
    *bits = number;
    return true;
}

bool keyword_set_parse(const struct keyword_family *family, const char *text,
                       struct keyword_set *set, GError **error)
{
    *set = (struct keyword_set){0};
    const char *at = text;
    for (char sign = '+'; sign != '\0'; sign = *at++) {
        size_t length = strcspn(at, ",+|-");
        g_autofree char *term = g_strstrip(g_strndup(at, length));
        uint64_t bits = 0;
        if (*term == '\0')
            return fail_usage(error, "a keyword is missing in '%s', as in Default-Contention",
                              text);
        if (!term_parse(family, term, &bits, error))
            return false;
        if (sign == '-')
            set->bits &= ~bits;
        else
            set->bits |=
                (bits & family->broad) == family->broad ? bits & ~family->only_by_name : bits;
        set->named = (set->named | ((bits & (bits - 1)) == 0 ? bits : 0)) & set->bits;
        at += length;
    }
    return true;
}
