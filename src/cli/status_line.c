#include "cli/status_line.h"

#include "base/printable.h"
#include "cli/terminal.h"

#include <unistd.h>

void status_line_show(const char *text)
{
    // A job in the background must not write over the shell's prompt.
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (!isatty(STDERR_FILENO) || (foreground > 0 && foreground != getpgrp()) ||
        g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return;
    g_autofree char *whole = printable_copy(text);
    g_autofree char *line = printable_cut(whole, terminal_of(stderr).width - 1, 0);
    fprintf(stderr, "\r%s\033[K\r", line);
}
