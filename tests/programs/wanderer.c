// Computes on stacks that never repeat, so that a recording of it grows fast, while another thread
// sleeps. A line on stdin moves it from `early` to `late`, and the end of stdin ends it. It then
// prints when it began and ended, in seconds of the calendar.
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))

enum {
    DEPTH = 30
};

// NOLINTNEXTLINE(misc-no-recursion): the depth is what makes the stacks
static FRAME unsigned wander(unsigned path, unsigned depth)
{
    volatile unsigned sum = 0;
    if (depth == 0) {
        for (unsigned i = 0; i < 20000; i++)
            sum += i;
    } else if (path & 1) {
        sum += wander(path >> 1, depth - 1);
    } else {
        sum ^= wander(path >> 1, depth - 1);
    }
    return sum;
}

static FRAME int wander_until_input(void)
{
    char byte;
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 0)
        wander((unsigned)random(), DEPTH);
    return read(STDIN_FILENO, &byte, 1) == 1;
}

// The sums keep these calls from becoming jumps.
static FRAME int early(void)
{
    return wander_until_input() + 1;
}

static FRAME int late(void)
{
    return wander_until_input() + 2;
}

static FRAME void *sleeper(void *unused)
{
    pause();
    return unused;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(void)
{
    double began = now();
    pthread_t thread;
    if (pthread_create(&thread, NULL, sleeper, NULL) != 0)
        return 1;
    volatile int sum = early();
    sum += late();
    printf("%f %f\n", began, now());
    return 0;
}
