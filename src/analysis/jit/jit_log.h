// Every compilation by the JIT: from MethodJittingStarted to the method's load on the same thread.
#pragma once

#include "model/scan.h"

enum jit_trigger {
    TRIGGER_FOREGROUND, // a caller was waiting for the code
    TRIGGER_TIERED,
    TRIGGER_MULTICORE,
};

struct compilation {
    int64_t start_ns, end_ns; // equal if the start was not recorded
    uint64_t address, module;
    thread_id thread;
    uint32_t il_bytes, native_bytes;
    uint8_t tier; // see jit_tier_name
    uint8_t trigger;
    bool has_start;
};

// Zeroed, it is ready.
struct jit_log {
    const struct trace *trace;
    VECTOR(struct compilation) compilations; // those of a thread by their ends
    VECTOR(struct compiling_thread) threads;
};

void jit_log_add_to(struct jit_log *log, struct scan *scan);
void jit_log_deinit(struct jit_log *log);

bool jit_log_is_recorded(const struct jit_log *log);

const char *jit_tier_name(unsigned tier);
const char *jit_trigger_name(enum jit_trigger trigger);

// From a catalogued trace; NULL if it does not say.
const char *compilation_method(const struct compilation *compilation, const struct trace *trace,
                               struct arena *arena);

// An id in the trace's code texts, or NO_ID.
uint32_t compilation_module(const struct compilation *compilation, const struct trace *trace);
