// A small service whose CPU use jumps once: three workers tick over, and for half a second an
// indexer sorts badly. It prints which thread that was, and the CPU time that its clock measured.

#define _GNU_SOURCE

#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    WORKERS = 3,
    KEYS = 2000,
    CALM_US = 1500000,
    SPIKE_CPU_MS = 500,
    TICK_US = 20000,
    TICK_CPU_MS = 2,
};

// Tells the compiler that the value, and any memory it points to, is used and may have changed.
#define KEEP(value) __asm__ volatile("" : "+r"(value) : : "memory")

static atomic_bool is_over;

static double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static __attribute__((noinline)) void checksum_request(void)
{
    uint64_t sum = 1;
    for (int i = 0; i < 100000; i++) {
        sum = sum * 31 + (uint64_t)i;
        KEEP(sum);
    }
}

static void *serve(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    while (!is_over) {
        for (double end_ms = cpu_ms() + TICK_CPU_MS; cpu_ms() < end_ms;)
            checksum_request();
        usleep(TICK_US);
    }
    return unused;
}

static __attribute__((noinline)) void sort_by_insertion(int *keys)
{
    for (int i = 1; i < KEYS; i++) {
        int key = keys[i], at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
    KEEP(keys);
}

static void *rebuild_index(void *unused)
{
    pthread_setname_np(pthread_self(), "indexer");
    int keys[KEYS];
    usleep(CALM_US);
    while (cpu_ms() < SPIKE_CPU_MS) {
        for (int i = 0; i < KEYS; i++)
            keys[i] = KEYS - i;
        sort_by_insertion(keys);
    }
    printf("{\"tid\": %d, \"cpu_ms\": %.1f}\n", gettid(), cpu_ms());
    usleep(CALM_US);
    is_over = true;
    return unused;
}

int main(void)
{
    pthread_t threads[WORKERS + 1];
    for (int i = 0; i <= WORKERS; i++) {
        if (pthread_create(&threads[i], NULL, i < WORKERS ? serve : rebuild_index, NULL) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
    }
    for (int i = 0; i <= WORKERS; i++)
        pthread_join(threads[i], NULL);
    return EXIT_SUCCESS;
}
