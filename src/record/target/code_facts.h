// Answers a stack walk's questions about the code of a recorded process.
#pragma once

#include "record/target/live_process.h"

struct code_query {
    struct live_process *process;
    int64_t time_ns;
};

// A code_oracle's function, whose state is a code_query.
struct code_facts code_facts_describe(void *state, uint64_t address, bool is_exact);
