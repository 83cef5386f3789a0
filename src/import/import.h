// Opening a trace, whatever its format: the content decides, never the name.
#pragma once

#include "model/trace.h"

// Every error names the file.
bool import_open(const char *path, struct trace **trace, GError **error);
