#include "cli/closed_streams.h"

#include <fcntl.h>
#include <unistd.h>

void closed_streams_reserve(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    close(fd);
}
