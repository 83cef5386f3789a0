// Numbers as text, without a locale and without printf, which would take most of the time of a
// large answer. Each function needs DIGITS_ROOM bytes, writes no terminator and gives the end.
#pragma once

#include <stdint.h>
#include <string.h>

enum {
    DIGITS_ROOM = 40
};

char *digits_put(char *out, uint64_t number);
char *digits_put_signed(char *out, int64_t number);

// "0x1f"
static inline char *digits_put_hex(char *out, uint64_t number)
{
    typedef uint8_t byte_lanes __attribute__((vector_size(8)));
    typedef uint16_t pair_lanes __attribute__((vector_size(16)));
    typedef int8_t lanes __attribute__((vector_size(16)));
    int count = (67 - __builtin_clzll(number | 1)) / 4;
    pair_lanes bytes = __builtin_convertvector(
        (byte_lanes)__builtin_bswap64(number << (64 - 4 * count)), pair_lanes);
    lanes nibbles = (lanes)(bytes >> 4 | bytes << 8) & 15;
    lanes digits = nibbles + '0' + ((nibbles > 9) & ('a' - '9' - 1));
    out[0] = '0';
    out[1] = 'x';
    memcpy(out + 2, &digits, sizeof digits);
    return out + 2 + count;
}

// Rounded to six decimals, without trailing zeros. The number is finite.
char *digits_put_fixed(char *out, double number);

// Few digits that read back as the same number; or NaN, Infinity or -Infinity.
char *digits_put_real(char *out, double number);

// The double with the digits that a person would write for the float: 0.1, not 0.10000000149.
double digits_widen(float number);
