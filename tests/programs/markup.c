// Spends its time in a function, and on a thread, whose names are HTML.

#define _GNU_SOURCE

#include <pthread.h>
#include <time.h>

void spin(void) __asm__("\"<img src=x onerror=alert(1)>\"");

void spin(void)
{
    for (volatile int i = 0; i < 1000000; i++) {
    }
}

int main(void)
{
    pthread_setname_np(pthread_self(), "<i>thread</i>");
    void (*volatile work)(void) = spin;
    while (clock() < CLOCKS_PER_SEC / 4)
        work();
    return 0;
}
