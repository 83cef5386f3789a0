// The values of --kernel-events, for --help: lines of at most 80 columns.
#pragma once

#define KERNEL_EVENTS_HELP "--kernel-events:\n"
