// Numbers as text, without a locale and without printf, which would take most of the time of a
// large answer. Each function needs DIGITS_ROOM bytes, writes no terminator and gives the end.
#pragma once

#include <stdint.h>

enum {
    DIGITS_ROOM = 40
};

char *digits_put(char *out, uint64_t number);
char *digits_put_signed(char *out, int64_t number);

// "0x1f"
char *digits_put_hex(char *out, uint64_t number);

// Rounded to six decimals, without trailing zeros. The number is finite.
char *digits_put_fixed(char *out, double number);

// Few digits that read back as the same number; or NaN, Infinity or -Infinity.
char *digits_put_real(char *out, double number);

// The double with the digits that a person would write for the float: 0.1, not 0.10000000149.
double digits_widen(float number);
