// Has threads that are blocked for ever in known places, one that waits for a line on stdin, and
// perhaps one that never blocks. A second line ends it.
//
// usage: waiters [IDLE_THREADS [spin]]
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static sem_t woken;

__attribute__((noinline)) static void *wait_for_lock(void *unused)
{
    pthread_mutex_lock(&held);
    return unused;
}

// Asking for its frame gives it a frame pointer, which neither libc's `read` nor /proc keeps.
__attribute__((noinline)) static void *wait_with_frame(void *unused)
{
    (void)unused;
    int ends[2];
    char buffer[600];
    return pipe(ends) == 0 && read(ends[0], buffer, sizeof buffer) > 0 ? __builtin_frame_address(0)
                                                                       : NULL;
}

__attribute__((noinline)) static void *wait_for_line(void *unused)
{
    sem_wait(&woken);
    return unused;
}

__attribute__((noinline)) static void *spin(void *unused)
{
    for (volatile int is_spinning = 1; is_spinning;) {
    }
    return unused;
}

__attribute__((noinline)) static void *idle(void *unused)
{
    pause();
    return unused;
}

static pthread_t start(void *(*function)(void *), const char *name)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, NULL) != 0)
        abort();
    pthread_setname_np(thread, name);
    return thread;
}

int main(int count, char **words)
{
    pthread_mutex_lock(&held);
    sem_init(&woken, 0, 0);
    start(wait_for_lock, "locked");
    start(wait_with_frame, "framed");
    pthread_t late = start(wait_for_line, "late");
    for (long left = count > 1 ? strtol(words[1], NULL, 10) : 0; left > 0; left--)
        start(idle, "idle");
    if (count > 2)
        start(spin, "spinning");
    puts("ready");
    fflush(stdout);
    getchar();
    sem_post(&woken);
    pthread_join(late, NULL);
    puts("woken");
    fflush(stdout);
    return getchar() != EOF;
}
