// Loads each library that it is given, runs its `work` for 200 ms of CPU, and unloads it again, so
// that the next takes the same addresses. With PLUGIN defined, it is such a library.
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

#ifdef PLUGIN
static volatile unsigned sink;

void work(void);

__attribute__((noinline)) static void PLUGIN(void)
{
    for (unsigned i = 0; i < 1000000; i++)
        sink = i;
}

void work(void)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;)
        PLUGIN();
}
#else
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        if (!library)
            return 1;
        void (*work)(void) = (void (*)(void))dlsym(library, "work");
        printf("%p\n", (void *)work);
        work();
        dlclose(library);
    }
    return 0;
}
#endif
