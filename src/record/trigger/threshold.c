#include "record/trigger/threshold.h"

#include "base/digits.h"
#include "model/ids.h"

#include <math.h>

#define LONGEST_NS 1e17 // three years, and far from an overflow when added to a time

static const struct {
    const char *suffix;
    enum measure unit;
    double scale;
} suffixes[] = {
    {"", MEASURE_NUMBER, 1},        {"%", MEASURE_PERCENT, 1},      {"B", MEASURE_BYTES, 1},
    {"KB", MEASURE_BYTES, 1e3},     {"MB", MEASURE_BYTES, 1e6},     {"GB", MEASURE_BYTES, 1e9},
    {"TB", MEASURE_BYTES, 1e12},    {"KiB", MEASURE_BYTES, 0x1p10}, {"MiB", MEASURE_BYTES, 0x1p20},
    {"GiB", MEASURE_BYTES, 0x1p30}, {"TiB", MEASURE_BYTES, 0x1p40}, {"us", MEASURE_NS, 1e3},
    {"ms", MEASURE_NS, 1e6},        {"s", MEASURE_NS, 1e9},         {"sec", MEASURE_NS, 1e9},
    {"m", MEASURE_NS, 60e9},        {"min", MEASURE_NS, 60e9},      {"h", MEASURE_NS, 3600e9},
};

static const struct {
    unsigned units;
    enum measure bare; // that a number alone has, if it is among `units`
    const char *wanted;
} forms[] = {
    [FORM_NUMBER] = {1 << MEASURE_NUMBER | 1 << MEASURE_PERCENT, MEASURE_NUMBER,
                     "a plain number, in the counter's own unit"},
    [FORM_PERCENT] = {1 << MEASURE_PERCENT, MEASURE_PERCENT, "a percentage, such as 90"},
    [FORM_SIZE] = {1 << MEASURE_BYTES, MEASURE_NUMBER,
                   "a size with its unit, such as 500MB or 2GB"},
    [FORM_PERCENT_OR_SIZE] = {1 << MEASURE_BYTES | 1 << MEASURE_PERCENT, MEASURE_PERCENT,
                              "a percentage or a size, such as 90% or 12GB"},
    [FORM_SIZE_OR_PERCENT] = {1 << MEASURE_BYTES | 1 << MEASURE_PERCENT, MEASURE_NUMBER,
                              "a size or a percentage with its unit, such as 500MB or 10%"},
    [FORM_DURATION] = {1 << MEASURE_NS, MEASURE_NS, "a time, such as 200ms, 2s or 1m"},
    [FORM_HOLD] = {1 << MEASURE_NS, MEASURE_NUMBER, "a time with its unit, such as 3s"},
};

static bool quantity_parse(char *text, enum threshold_form form, double *value, enum measure *unit,
                           GError **error)
{
    g_strstrip(text);
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    bool is_number = end != text && isfinite(number) && (number >= 0 || form == FORM_NUMBER);
    const char *suffix = end + strspn(end, " ");
    for (size_t i = 0; is_number && i < G_N_ELEMENTS(suffixes); i++) {
        *unit = *suffix ? suffixes[i].unit : forms[form].bare;
        *value = number * (!*suffix && *unit == MEASURE_NS ? NS_PER_MS : suffixes[i].scale);
        if (g_ascii_strcasecmp(suffix, suffixes[i].suffix) == 0 && forms[form].units >> *unit & 1)
            return *unit != MEASURE_NS || *value <= LONGEST_NS ||
                   fail_usage(error, "%s is longer than any recording", text);
    }
    return fail_usage(error, "'%s' is not %s", text, forms[form].wanted);
}

bool threshold_parse(struct threshold *threshold, const char *text, enum threshold_form form,
                     GError **error)
{
    text += strspn(text, " ");
    bool is_duration = form == FORM_DURATION;
    // A shell takes an unquoted > for a redirection, and leaves us the word alone.
    if (*text != '>' && (*text != '<' || is_duration))
        return fail_usage(error, "it needs > %sand %s%s", is_duration ? "" : "or < ",
                          forms[form].wanted, *text ? "" : "; put the whole trigger in quotes");
    threshold->is_below = *text == '<';
    threshold->is_inclusive = text[1] == '=';
    g_autofree char *rest = g_strdup(text + 1 + threshold->is_inclusive);
    char *hold = strcasestr(rest, " for");
    if (hold && is_duration)
        return fail_usage(error, "'for' goes only with CPU, memory and counters");
    double hold_ns = 0;
    if (hold) {
        *hold = '\0';
        if (!quantity_parse(hold + strlen(" for"), FORM_HOLD, &hold_ns, &(enum measure){0}, error))
            return false;
    }
    threshold->hold_ns = (int64_t)hold_ns;
    return quantity_parse(rest, form, &threshold->value, &threshold->unit, error);
}

// One to fall short of would only get harder to pass.
static bool decays(const struct threshold *threshold)
{
    return threshold->decay_ns > 0 && !threshold->is_below && threshold->value > 0;
}

double threshold_at(const struct threshold *threshold, int64_t time_ns)
{
    if (!decays(threshold))
        return threshold->value;
    double share = (double)(time_ns - threshold->start_ns) / (double)threshold->decay_ns;
    return threshold->value * (1 - CLAMP(share, 0, 1));
}

bool threshold_is_passed(const struct threshold *threshold, double figure, int64_t time_ns)
{
    double limit = threshold_at(threshold, time_ns);
    return (threshold->is_below ? figure < limit : figure > limit) ||
           (threshold->is_inclusive && figure == limit);
}

int64_t threshold_deadline_ns(const struct threshold *threshold, int64_t since_ns)
{
    // The duration grows to meet a threshold that falls.
    double fall = decays(threshold) ? threshold->value / (double)threshold->decay_ns : 0;
    return since_ns + (int64_t)(threshold_at(threshold, since_ns) / (1 + fall));
}

bool threshold_verify(const struct threshold *threshold, double most, GError **error)
{
    double best = threshold->is_below ? 0 : most;
    return threshold_is_passed(threshold, best, threshold->start_ns + threshold->decay_ns) ||
           fail_usage(error, "it can never fire, since the figure is at %s %s",
                      threshold->is_below ? "least" : "most",
                      figure_spell(best, threshold->unit).text);
}

double threshold_nearer(const struct threshold *threshold, double a, double b)
{
    return threshold->is_below ? fmin(a, b) : fmax(a, b);
}

struct figure_text figure_spell(double figure, enum measure unit)
{
    const char *suffix = unit == MEASURE_PERCENT ? "%" : "";
    double scale = 1;
    if (unit == MEASURE_BYTES) {
        scale = figure < 1e9 ? 1e6 : 1e9;
        suffix = figure < 1e9 ? " MB" : " GB";
    } else if (unit == MEASURE_NS) {
        scale = figure < 1e10 ? 1e6 : 1e9;
        suffix = figure < 1e10 ? " ms" : " s";
    }
    figure /= scale;
    double grain = fabs(figure) >= 10 ? 10 : unit == MEASURE_NUMBER ? 1e6 : 100;
    struct figure_text spelt;
    char *end = fabs(figure) < 1e9 ? digits_put_fixed(spelt.text, round(figure * grain) / grain)
                                   : digits_put_real(spelt.text, round(figure));
    g_stpcpy(end, suffix);
    return spelt;
}
