// %OUTPUTDIR% and %OUTPUTBASENAME% in the value of /StopCommand.
#pragma once

#include "base/arena.h"

// The command for sh, which reads each from its environment as one word and never as code.
const char *stop_variables_replace(struct arena *arena, const char *command);
