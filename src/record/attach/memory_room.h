// How much more memory a process can take before the kernel kills something: the least that its
// control groups, of version 1 or 2, and the machine have left. Swap is not counted on.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct memory_room {
    uint64_t free_bytes;
    uint64_t limit_bytes; // of whichever has the least left
    bool is_cgroup;       // as opposed to the machine
};

struct memory_room memory_room_of(uint32_t pid);

// The same from the text of a process's `cgroup`, of our `mountinfo`, and of `meminfo`.
struct memory_room memory_room_from(const char *groups, const char *mounts, const char *machine);

// What a control group uses, without the cache that the kernel can drop. False if the group does
// not count its memory.
bool memory_group_read(const char *folder, uint64_t *used_bytes);
