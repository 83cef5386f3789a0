#include "base/digits.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    MOST_DECIMALS = 15
};

// clang-format off
static const uint64_t powers[] = {
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000,
    100000000000, 1000000000000, 10000000000000, 100000000000000, 1000000000000000,
    10000000000000000, 100000000000000000, 1000000000000000000, 10000000000000000000U,
};

#define TENS(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
static const char pairs[] =
    TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5") TENS("6") TENS("7") TENS("8") TENS("9");
// clang-format on

// The last `count` digits of the number.
static inline char *put_padded(char *out, uint64_t number, unsigned count)
{
    char *at = out + count;
    for (; at - out >= 2; number /= 100)
        memcpy(at -= 2, pairs + number % 100 * 2, 2);
    if (at > out)
        *out = (char)('0' + number % 10);
    return out + count;
}

char *digits_put(char *out, uint64_t number)
{
    // 1233 / 4096 is the logarithm of 2.
    unsigned count = (unsigned)(64 - __builtin_clzll(number | 1)) * 1233 >> 12;
    return put_padded(out, number, count + ((number | 1) >= powers[count]));
}

char *digits_put_signed(char *out, int64_t number)
{
    *out = '-';
    return digits_put(out + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
}

// `scaled` is the magnitude times 10 to the `decimals`.
static inline char *put_scaled(char *out, bool is_negative, uint64_t scaled, unsigned decimals)
{
    *out = '-';
    out = digits_put(out + is_negative, scaled / powers[decimals]);
    uint64_t fraction = scaled % powers[decimals];
    if (fraction == 0)
        return out;
    *out = '.';
    out = put_padded(out + 1, fraction, decimals);
    while (out[-1] == '0')
        out--;
    return out;
}

char *digits_put_fixed(char *out, double number)
{
    double magnitude = fabs(number);
    if (magnitude >= 1e12)
        return digits_put_real(out, number);
    int64_t whole = (int64_t)magnitude;
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative
    int64_t millionths = whole * 1000000 + (int64_t)((magnitude - (double)whole) * 1e6 + 0.5);
    return put_scaled(out, number < 0 && millionths > 0, (uint64_t)millionths, 6);
}

char *digits_put_real(char *out, double number)
{
    if (!isfinite(number))
        return stpcpy(out, isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");

    // Both operands of the division are exact, so it rounds as a reader of the digits would.
    double magnitude = fabs(number);
    for (unsigned decimals = 0; decimals <= MOST_DECIMALS; decimals += 3) {
        double scaled = rint(magnitude * (double)powers[decimals]);
        if (scaled >= 1e15)
            break;
        if (scaled / (double)powers[decimals] == magnitude)
            return put_scaled(out, signbit(number) != 0, (uint64_t)scaled, decimals);
    }
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strtod(g_ascii_formatd(out, DIGITS_ROOM, formats[i], number), NULL) == number)
            break;
    }
    return out + strlen(out);
}

double digits_widen(float number)
{
    static const char *const formats[] = {"%.6g", "%.7g", "%.8g", "%.9g"};
    bool is_plain = !isfinite(number) || (fabsf(number) < 1e7 && number == rintf(number));
    for (size_t i = 0; !is_plain && i < G_N_ELEMENTS(formats); i++) {
        char text[DIGITS_ROOM];
        double wide = g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], number), NULL);
        if ((float)wide == number)
            return wide;
    }
    return number;
}
