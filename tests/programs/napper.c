// Sleeps in short naps, and prints for how many ms the kernel says that it was
// kept waiting for a CPU.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void)
{
    for (int i = 0; i < 200; i++)
        usleep(2000);

    char line[100], *waited = NULL;
    FILE *statistics = fopen("/proc/self/schedstat", "r");
    if (!statistics)
        return 1;
    if (fgets(line, sizeof line, statistics) && strtod(line, &waited) > 0)
        printf("%f\n", strtod(waited, NULL) / 1e6);
    return fclose(statistics);
}
