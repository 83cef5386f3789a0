// The part of a trigger that compares a figure: ">200ms", "< 10% for 3s".
#pragma once

#include "base/error.h"

#include <stdint.h>

enum measure {
    MEASURE_NUMBER,
    MEASURE_PERCENT,
    MEASURE_BYTES,
    MEASURE_NS,
};

// What a trigger's figure may be compared with.
enum threshold_form {
    FORM_NUMBER,
    FORM_PERCENT,
    FORM_SIZE,
    FORM_PERCENT_OR_SIZE, // a bare number is a percentage
    FORM_SIZE_OR_PERCENT, // a bare number is refused
    FORM_DURATION,        // which can only be exceeded, and has no "for"
    FORM_HOLD,            // what follows "for"; a bare number is refused
};

struct threshold {
    double value;
    enum measure unit;
    bool is_below, is_inclusive;
    int64_t hold_ns;            // for which it must be passed
    int64_t start_ns, decay_ns; // over which one to exceed falls to zero; the second may be 0
};

// Fills all but the decay. An error is ERROR_USAGE.
bool threshold_parse(struct threshold *threshold, const char *text, enum threshold_form form,
                     GError **error);

double threshold_at(const struct threshold *threshold, int64_t time_ns);

// NaN passes none.
bool threshold_is_passed(const struct threshold *threshold, double figure, int64_t time_ns);

// Of a duration: the moment at which one that began at `since_ns` comes to exceed it.
int64_t threshold_deadline_ns(const struct threshold *threshold, int64_t since_ns);

// Refuses one that no figure from 0 to `most` can pass, with ERROR_USAGE.
bool threshold_verify(const struct threshold *threshold, double most, GError **error);

// The one of two figures that is nearer to passing. Either may be NaN.
double threshold_nearer(const struct threshold *threshold, double a, double b);

struct figure_text {
    char text[48];
};

// "312 ms", "2.15 GB", "93%"
struct figure_text figure_spell(double figure, enum measure unit);
