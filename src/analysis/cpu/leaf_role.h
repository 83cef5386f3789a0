// What it means when the runtime's sampler finds a thread in one of the framework's methods.
#pragma once

#include "model/stack_table.h"

enum leaf_role {
    ROLE_WORK = 1,
    ROLE_GC_POLL, // where the runtime stops a running thread
    ROLE_WAIT,
    ROLE_WAIT_IF_EXTERNAL, // in managed code it spins, which is work
};

enum leaf_role leaf_role_of(const struct frame_name *name);
