// A process that stays in our process group only to tell which signals went to the whole group,
// and so have reached the command without us.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid;
    int fd;
};

// Call with every signal blocked, before creating any thread. If it fails, nothing is witnessed.
struct witness witness_start(void);
void witness_stop(struct witness witness);

// Whether it has had this signal too, since it was last asked.
bool witness_saw(struct witness witness, int signal);
