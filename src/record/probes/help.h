// The values of --kernel-events, for --help: lines of at most 80 columns.
#pragma once

#define KERNEL_EVENTS_HELP                                                                         \
    "--kernel-events, with commas between; each is a --source of `perfglass stacks`:\n"            \
    "  page-faults      minor and major faults; the only one that needs no root\n"                 \
    "  file-io          opens, reads, writes and syncs, with paths, bytes and time\n"              \
    "  disk-io          what is sent to block devices\n"                                           \
    "  network-io       bytes sent and received on sockets, with peers and time\n"                 \
    "  mmap             bytes mapped and unmapped\n"                                               \
    "  syscalls         every system call, with its time and error\n"                              \
    "  SUBSYSTEM:EVENT  a tracepoint, such as signal:signal_generate; see it with\n"               \
    "                   `perfglass events` or `perfglass stacks --event NAME`\n"                   \
    "  NAME[/PERIOD]    a counter by perf's name, such as cycles, cache-misses/5000\n"             \
    "                   or context-switches; the source is cpu-counter\n"
