// Answers a stack walk's questions about the code of a recorded process.
#pragma once

#include "record/target/live_process.h"

struct code_query {
    struct live_process *process;
    int64_t time_ns;
};

// A code_oracle's function, whose state is a code_query.
struct code_facts code_facts_describe(void *state, uint64_t address, bool is_exact);

// How far rsp is below rbp at this call, in a function that has a frame pointer; or -1.
int32_t code_facts_frame_depth(struct code_query *query, uint64_t address);
