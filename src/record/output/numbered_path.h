// Names for files that belong together. The caller frees each.
#pragma once

char *path_without_extension(const char *path);

// The first of NAME.1.EXTENSION, NAME.2.EXTENSION ... that no file has.
char *path_with_unused_number(const char *path);
