// Spends its CPU time at the ends of random call paths, so that nearly every sample adds a branch
// to the call tree. Build it with -O1, which neither merges equal functions nor drops tail calls.

#include <stdlib.h>
#include <time.h>

enum {
    WALKS = 50000,
    WALK_NS = 250000,
    DEPTH = 32,
    CALLEES = 4,
    STEPS = 256
};

// clang-format off
#define SIXTEEN(X, n) \
    X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) \
    X(n##8) X(n##9) X(n##a) X(n##b) X(n##c) X(n##d) X(n##e) X(n##f)
#define EACH_STEP(X) \
    SIXTEEN(X, 0) SIXTEEN(X, 1) SIXTEEN(X, 2) SIXTEEN(X, 3) \
    SIXTEEN(X, 4) SIXTEEN(X, 5) SIXTEEN(X, 6) SIXTEEN(X, 7) \
    SIXTEEN(X, 8) SIXTEEN(X, 9) SIXTEEN(X, a) SIXTEEN(X, b) \
    SIXTEEN(X, c) SIXTEEN(X, d) SIXTEEN(X, e) SIXTEEN(X, f)

#define DECLARE(n) static void step_##n(int depth);
#define LIST(n) step_##n,
#define DEFINE(n) static void step_##n(int depth) { go_on(0x##n, depth); }

EACH_STEP(DECLARE)
static void (*const steps[STEPS])(int) = {EACH_STEP(LIST)};
// clang-format on

static long cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static void work(void)
{
    for (long end = cpu_ns() + WALK_NS; cpu_ns() < end;) {
        for (volatile int i = 0; i < 10000; i++) {
        }
    }
}

static inline __attribute__((always_inline)) void go_on(int step, int depth)
{
    if (depth == DEPTH)
        work();
    else
        steps[((long)step * CALLEES + random() % CALLEES) % STEPS](depth + 1);
}

EACH_STEP(DEFINE)

int main(void)
{
    for (int walk = 0; walk < WALKS; walk++)
        go_on(0, 0);
    return 0;
}
