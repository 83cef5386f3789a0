// Starts threads or children all the time, and measures the CPU time of those that do work.
//
// usage: spawner threads|chain|children WORK_US [IDLE_THREADS]
// Each line on stdin turns the work on or off. At "off" it prints the milliseconds of CPU time used
// since "on". In a chain each thread starts the next, and the first thread of all has exited.
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static atomic_bool is_working;
static double work_ms;
static const char *mode;

static double cpu_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double all_cpu_ms(void)
{
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    return cpu_ms(CLOCK_PROCESS_CPUTIME_ID) +
           (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) * 1e3 +
           (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e3;
}

__attribute__((noinline)) static void work(void)
{
    while (cpu_ms(CLOCK_THREAD_CPUTIME_ID) < work_ms) {
        for (volatile int i = 0; i < 20000; i++) {
        }
    }
}

static void *live(void *unused)
{
    if (is_working)
        work();
    else
        usleep(500);
    return unused;
}

static void start(void *(*function)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, NULL) != 0)
        abort();
    pthread_detach(thread);
}

static void *link_live(void *unused)
{
    live(NULL);
    start(link_live);
    return unused;
}

static void *spawn(void *unused)
{
    for (pthread_t thread; strcmp(mode, "threads") == 0; pthread_join(thread, NULL))
        pthread_create(&thread, NULL, live, NULL);
    while (strcmp(mode, "children") == 0) {
        if (fork() == 0) {
            live(NULL);
            _exit(0);
        }
        wait(NULL);
    }
    return link_live(unused);
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void *obey(void *unused)
{
    puts("ready");
    for (double since_ms = 0; fflush(stdout) == 0 && getchar() != EOF;) {
        is_working = !is_working;
        if (is_working)
            since_ms = all_cpu_ms();
        else
            printf("%f\n", all_cpu_ms() - since_ms);
    }
    exit(0);
    return unused;
}

int main(int count, char **words)
{
    mode = words[1];
    work_ms = strtod(words[2], NULL) / 1e3;
    for (long left = count > 3 ? strtol(words[3], NULL, 10) : 0; left > 0; left--)
        start(idle);
    start(spawn);
    if (strcmp(mode, "chain") != 0)
        obey(NULL);
    start(obey);
    pthread_exit(NULL);
}
