// A line of progress on stderr, shown only on a terminal. Each replaces the one before.
#pragma once

// Empty text clears it, as must be done before anything else is printed.
void status_line_show(const char *text);
