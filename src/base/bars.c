#include "base/bars.h"

#include <math.h>

char *bars_draw(const double *numbers, size_t count, struct arena *arena)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double low = 0, high = 0;
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, numbers[i]);
        high = fmax(high, numbers[i]);
    }
    char *text = arena_alloc(arena, count + 1, strlen(*bars)), *at = text;
    for (size_t i = 0; i < count; i++) {
        double share = (numbers[i] - low) / (high > low ? high - low : 1);
        at = stpcpy(at, isnan(share) ? " " : bars[lround(share * (G_N_ELEMENTS(bars) - 1))]);
    }
    return text;
}
