// Splits one thread's CPU time 60/30/10 between three functions while four other threads sleep,
// and prints the split that the thread's CPU clock measured. Split/ is the same program in C#.
//
// Usage: split [SECONDS]

#define _GNU_SOURCE

#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    SLEEPERS = 4,
    PHASES = 3,
    BUFFER_BYTES = 64 * 1024,
    LIVE_BLOCKS = 64
};

// A round runs each phase once. Its length is random, so that no sampling period can lock on to it.
static const double shortest_round_ns = 400e3;
static const double longest_round_ns = 1400e3;

// Tells the compiler that the value, and any memory it points to, is used and may have changed.
#define KEEP(value) __asm__ volatile("" : "+r"(value) : : "memory")

struct phase {
    const char *name;
    void (*run)(long steps);
    double share;
    double spent_ns;
    double steps;
};

static int zero_fd;

static __attribute__((noinline)) void spin_loop(long steps)
{
    uint64_t state = 1;
    for (long i = 0; i < steps * 256; i++) {
        state = state * state + 3;
        KEEP(state);
    }
}

static __attribute__((noinline)) void copy_and_read(long steps)
{
    static char source[BUFFER_BYTES], destination[BUFFER_BYTES];
    for (long i = 0; i < steps; i++) {
        ssize_t size = read(zero_fd, source, sizeof source);
        if (size < 0)
            err(1, "/dev/zero");
        void *copy = memcpy(destination, source, (size_t)size);
        KEEP(copy);
    }
}

static __attribute__((noinline)) void allocate_blocks(long steps)
{
    static void *blocks[LIVE_BLOCKS];
    for (long i = 0; i < steps * 16; i++) {
        void **slot = &blocks[i % LIVE_BLOCKS];
        free(*slot);
        *slot = malloc((size_t)(16 + i * 37 % 2000));
        KEEP(slot);
    }
}

static void *sleep_forever(void *unused)
{
    for (;;)
        sleep(1);
    return unused;
}

static double clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

// The CPU clock is a system call, so a phase is sized beforehand, from its speed so far, and the
// clock is read only between phases. Each phase makes up for its earlier errors.
static long phase_next_steps(const struct phase *phase, double planned_ns)
{
    double owed_ns = phase->share * planned_ns - phase->spent_ns;
    double limit_ns = phase->share * longest_round_ns;
    if (phase->spent_ns == 0 || owed_ns <= 0)
        return 1;
    return 1 + (long)((owed_ns < limit_ns ? owed_ns : limit_ns) * phase->steps / phase->spent_ns);
}

static void run_rounds(struct phase phases[PHASES], double seconds)
{
    double end_ns = clock_ns(CLOCK_MONOTONIC) + seconds * 1e9;
    double planned_ns = 0;
    double before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    do {
        planned_ns += shortest_round_ns + drand48() * (longest_round_ns - shortest_round_ns);
        for (struct phase *phase = phases; phase < phases + PHASES; phase++) {
            long steps = phase_next_steps(phase, planned_ns);
            phase->run(steps);
            double after_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
            phase->steps += (double)steps;
            phase->spent_ns += after_ns - before_ns;
            before_ns = after_ns;
        }
    } while (clock_ns(CLOCK_MONOTONIC) < end_ns);
}

static double timeval_ms(struct timeval time)
{
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

static void print_truth(const struct phase phases[PHASES])
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    printf("{\"pid\":%d,\"tid\":%d,\"cpu_ms\":%.1f,\"user_ms\":%.1f,\"system_ms\":%.1f,"
           "\"functions\":[",
           getpid(), gettid(), clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1e6, timeval_ms(usage.ru_utime),
           timeval_ms(usage.ru_stime));

    double total_ns = 0;
    for (int i = 0; i < PHASES; i++)
        total_ns += phases[i].spent_ns;
    for (int i = 0; i < PHASES; i++)
        printf("%s{\"name\":\"%s\",\"ms\":%.1f,\"percent\":%.2f}", i ? "," : "", phases[i].name,
               phases[i].spent_ns / 1e6, 100 * phases[i].spent_ns / total_ns);
    puts("]}");
}

int main(int argc, char **argv)
{
    char *rest = "";
    double seconds = argc > 1 ? strtod(argv[1], &rest) : 3;
    if (argc > 2 || *rest || !(seconds > 0)) {
        fputs("usage: split [SECONDS]\n", stderr);
        return 2;
    }

    zero_fd = open("/dev/zero", O_RDONLY);
    if (zero_fd < 0)
        err(1, "/dev/zero");
    for (int i = 0; i < SLEEPERS; i++) {
        pthread_t thread;
        int error = pthread_create(&thread, NULL, sleep_forever, NULL);
        if (error)
            errx(1, "cannot start a thread: %s", strerror(error));
    }

    struct phase phases[PHASES] = {
        {.name = "spin_loop", .run = spin_loop, .share = 0.6},
        {.name = "copy_and_read", .run = copy_and_read, .share = 0.3},
        {.name = "allocate_blocks", .run = allocate_blocks, .share = 0.1},
    };
    run_rounds(phases, seconds);
    print_truth(phases);
    return 0;
}
