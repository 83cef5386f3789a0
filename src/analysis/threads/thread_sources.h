// The sources of wall-clock time by thread: plain, with the stacks that ended waits, and with
// tasks under the code that started them.
#pragma once

#include "analysis/sources.h"

source_builder thread_time_source_build, ready_thread_source_build, task_time_source_build;

extern const char *const NO_THREAD_TIME;
